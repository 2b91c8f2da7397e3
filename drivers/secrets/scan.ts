import { mkdtemp, readdir, realpath, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { errorMessage } from '../core/errors.ts';
import { emptyFolder, removeTree } from '../core/files.ts';
import { inspect, LIMITS, type Limits } from './inspect.ts';
import { Matcher } from './matcher.ts';
import type { Secret } from '../core/secret.ts';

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
