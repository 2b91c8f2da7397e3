import { mkdtemp, readdir, realpath, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { appendFileSync, createReadStream, rmSync } from 'node:fs';
import { errorMessage } from '../core/errors.ts';
import { emptyFolder, removeTree } from '../core/files.ts';
import { Matcher } from './matcher.ts';
import type { Secret } from '../core/secret.ts';
import { EmbeddedArchives, chooseOpener, type Opener } from './archives.ts';
import { carve, HEADER_LENGTH, holdsHeader } from './carve.ts';

const MB = 1024 * 1024;
const HEAD_BYTES = 512;
const BASE64 = '(base64)';

export interface Limits {
  /** Archives within archives. A .tar.gz counts as two. */
  depth: number;
  /** All that one file unpacks to. */
  expandedMb: number;
  members: number;
}

const LIMITS: Limits = { depth: 6, expandedMb: 1024, members: 50_000 };

interface Inspection {
  /** `inside` is the way to it through archives. */
  hits: { variable: string; inside: string[] }[];
  /** Why some of it was not read. */
  unread: string[];
}

/** It ends the whole file, where any other error ends one member. */
class OverLimit extends Error {}

/** Looks through one file and all that is packed in it. Only an inner archive goes to disk, in `spool`. */
async function inspect(file: string, matcher: Matcher, spool: string, limits: Limits): Promise<Inspection> {
  const found: Inspection = { hits: [], unread: [] };
  let [expanded, members, spooled] = [0, 0, 0];
  const spoolFile = (): string => path.join(spool, String(++spooled));
  const note = (variables: string[], inside: string[]): void => {
    for (const variable of variables)
      if (!found.hits.some((hit) => hit.variable === variable)) found.hits.push({ variable, inside });
  };

  const unpack = async (archive: string, open: Opener, trail: string[]): Promise<void> => {
    for await (const member of open(archive)) {
      if (trail.length >= limits.depth) throw new Error(`it is nested deeper than ${limits.depth} archives`);
      if (++members > limits.members) throw new OverLimit(`it holds more than ${limits.members} files`);
      await look(member.content, [...trail, member.name]);
    }
  };

  /** `onDisk` is where the same content lies already. */
  const read = async (content: AsyncIterable<Buffer>, trail: string[], onDisk?: string): Promise<void> => {
    const [follow, embedded, name] = [matcher.follow(), new EmbeddedArchives(), trail.at(-1) ?? file];
    let [head, copy, inner]: [Buffer, string | undefined, string] = [Buffer.alloc(0), undefined, spoolFile()];
    let [carried, buried] = ['', false];
    const cutOut = async (text: string, last = false): Promise<void> => {
      for (const bytes of embedded.feed(text, last)) {
        if (bytes) appendFileSync(inner, bytes);
        if (bytes) continue;
        await look(createReadStream(inner, { highWaterMark: MB }), [...trail, BASE64], inner);
        rmSync(inner);
        inner = spoolFile();
      }
    };
    for await (const chunk of content) {
      if (trail.length > 0 && (expanded += chunk.length) > limits.expandedMb * MB)
        throw new OverLimit(`it unpacks to more than ${limits.expandedMb} MB`);
      const text = chunk.toString('latin1');
      note(follow(text), trail);
      await cutOut(text);
      const window = carried + text;
      carried = window.slice(-HEADER_LENGTH);
      buried ||= holdsHeader(window);
      if (copy) {
        appendFileSync(copy, chunk);
        continue;
      }
      if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk]);
      if (onDisk) continue;
      if (chooseOpener(name, head)) appendFileSync((copy = spoolFile()), head);
      else if (buried) appendFileSync((copy = spoolFile()), window, 'latin1');
    }
    await cutOut('', true);
    const archive = onDisk ?? copy;
    // Base64 without padding runs on into the next line, so other bytes may follow its archive.
    const open = (name === BASE64 ? undefined : chooseOpener(name, head)) ?? (buried ? carve : undefined);
    if (archive && open) await unpack(archive, open, trail);
    if (copy) rmSync(copy);
  };

  const look = (content: AsyncIterable<Buffer>, trail: string[], onDisk?: string): Promise<void> =>
    read(content, trail, onDisk).catch((error: unknown) => {
      if (error instanceof OverLimit && trail.length > 0) throw error;
      found.unread.push([...trail.filter(Boolean), errorMessage(error)].join(': '));
    });

  await look(createReadStream(file, { highWaterMark: MB }), [], file);
  return found;
}

/** `file` is from the scanned folder, with forward slashes. */
export interface Scan {
  files: number;
  hits: { file: string; variable: string; inside?: string }[];
  /** What could not be read is not clean. */
  unreadable: { file: string; reason: string }[];
}

export function describeScan({ hits, unreadable }: Scan): string[] {
  return [
    ...hits.map(
      ({ file, variable, inside }) =>
        `${file} holds the value of ${variable}${inside ? `, in ${inside}` : ''}`,
    ),
    ...unreadable.map(({ file, reason }) => `${file} could not be scanned: ${reason}`),
  ];
}

/** Looks for secrets in a folder, or in some of its entries. It follows links, as an upload does. */
export async function scan(
  root: string,
  secrets: readonly Secret[],
  options: { only?: string[]; limits?: Partial<Limits> } = {},
): Promise<Scan> {
  const result: Scan = { files: 0, hits: [], unreadable: [] };
  const matcher = new Matcher(secrets);
  const spool = await mkdtemp(path.join(tmpdir(), 'platform-e2e-scan-'));

  const visit = async (file: string, above: readonly string[]): Promise<void> => {
    const full = path.join(root, file);
    for (const variable of new Set(
      matcher.variablesIn(Buffer.from(path.posix.basename(file)).toString('latin1')),
    ))
      result.hits.push({ file, variable, inside: 'its name' });
    try {
      const [stats, real] = [await stat(full), await realpath(full)];
      if (stats.isDirectory()) {
        // A link to a folder above it adds nothing.
        if (above.includes(real) || real === spool) return;
        for (const name of (await readdir(full)).sort())
          await visit(path.posix.join(file, name), [...above, real]);
        return;
      }
      if (!stats.isFile()) throw new Error('it is not a regular file');
      const { hits, unread } = await inspect(full, matcher, spool, { ...LIMITS, ...options.limits });
      await emptyFolder(spool);
      result.files++;
      result.hits.push(
        ...hits.map(({ variable, inside }) => ({
          file,
          variable,
          inside: inside.filter(Boolean).join(' > ') || undefined,
        })),
      );
      if (unread[0]) throw new Error(unread[0]);
    } catch (error) {
      result.unreadable.push({ file, reason: errorMessage(error) });
    }
  };

  try {
    for (const entry of options.only ?? ['.']) await visit(entry, []);
    return result;
  } finally {
    await removeTree(spool);
  }
}

/** The files that must not be uploaded. */
export function taintedFiles({ hits, unreadable }: Scan): string[] {
  return [...new Set([...hits, ...unreadable].map(({ file }) => file))];
}
