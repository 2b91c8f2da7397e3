import { createHash } from 'node:crypto';
import {
  chmodSync,
  createReadStream,
  createWriteStream,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { listTree, SMALL_FILE_BYTES } from '../../core/files.ts';

export const itemSchema = z.object({
  path: z.string().refine((file) => !file.split(/[/\\]/).includes('..')),
  kind: z.enum(['file', 'link', 'empty-dir']),
  mode: z.number(),
  /** A file's hash, or a link's target. */
  content: z.string(),
});
export type Item = z.infer<typeof itemSchema>;

/** Hashes the very bytes that it writes, so a file that changes meanwhile cannot slip through. */
async function copyFile(from: string, to: string, look?: (bytes: Buffer) => void): Promise<string> {
  const hash = createHash('sha256');
  const note = (bytes: Buffer): Buffer => {
    hash.update(bytes);
    look?.(bytes);
    return bytes;
  };
  mkdirSync(path.dirname(to), { recursive: true });
  if (lstatSync(from).size < SMALL_FILE_BYTES) {
    writeFileSync(to, note(readFileSync(from)));
  } else {
    const noting = async function* (chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) yield note(chunk);
    };
    await pipeline(createReadStream(from), noting, createWriteStream(to));
  }
  return hash.digest('hex');
}

/** Copies a prefix's files, and lists all that it holds. Throws when it would not work in another place. */
export async function copyOut(prefix: string, to: string): Promise<Item[]> {
  const spellings = [prefix, JSON.stringify(prefix).slice(1, -1)];
  const items: Item[] = [];
  for (const entry of await listTree(prefix)) {
    const from = path.join(prefix, entry.path);
    let before: Buffer = Buffer.alloc(0);
    const look = (bytes: Buffer): void => {
      const window = Buffer.concat([before, bytes]);
      if (spellings.some((spelling) => window.includes(spelling)))
        throw new Error(`${entry.path} holds the path of this prefix`);
      before = bytes.subarray(-4096);
    };
    let content = '';
    if (entry.kind === 'link') look(Buffer.from((content = readlinkSync(from))));
    if (entry.kind === 'file') content = await copyFile(from, path.join(to, entry.path), look);
    items.push({ ...entry, mode: lstatSync(from).mode & 0o777, content });
  }
  return items;
}

/** Rebuilds a prefix from its list. Throws at the first file that is not as listed. */
export async function copyIn(from: string, prefix: string, items: readonly Item[]): Promise<void> {
  // Links last, so that nothing is written through one.
  for (const item of items.toSorted((a, b) => Number(a.kind === 'link') - Number(b.kind === 'link'))) {
    const to = path.join(prefix, item.path);
    if (item.kind === 'file') {
      if ((await copyFile(path.join(from, item.path), to)) !== item.content)
        throw new Error(`${item.path} has changed`);
      chmodSync(to, item.mode);
    } else {
      mkdirSync(item.kind === 'link' ? path.dirname(to) : to, { recursive: true });
      if (item.kind === 'link') symlinkSync(item.content, to);
    }
  }
}
