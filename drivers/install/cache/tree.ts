import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listTree, SMALL_FILE_BYTES } from '../../core/files.ts';

export const itemSchema = z.object({
  path: z.string().refine((file) => !file.split(/[/\\]/).includes('..')),
  kind: z.enum(['file', 'link', 'empty-dir']),
  mode: z.number(),
  /** A file's hash, or a link's target. */
  content: z.string(),
});
type Item = z.infer<typeof itemSchema>;

/** Hashes the very bytes that it writes, so a file that changes meanwhile cannot slip through. */
async function copyFile(from: string, to: string, look?: (bytes: Buffer) => void): Promise<string> {
  const hash = createHash('sha256');
  fs.mkdirSync(path.dirname(to), { recursive: true });
  const small = fs.lstatSync(from).size < SMALL_FILE_BYTES;
  const chunks = small ? [fs.readFileSync(from)] : (fs.createReadStream(from) as AsyncIterable<Buffer>);
  const copy = fs.openSync(to, 'w');
  using _closing = { [Symbol.dispose]: () => fs.closeSync(copy) };
  for await (const chunk of chunks) {
    hash.update(chunk);
    look?.(chunk);
    fs.writeFileSync(copy, chunk);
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
    if (entry.kind === 'link') look(Buffer.from((content = fs.readlinkSync(from))));
    if (entry.kind === 'file') content = await copyFile(from, path.join(to, entry.path), look);
    items.push({ ...entry, mode: fs.lstatSync(from).mode & 0o777, content });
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
      fs.chmodSync(to, item.mode);
    } else {
      fs.mkdirSync(item.kind === 'link' ? path.dirname(to) : to, { recursive: true });
      if (item.kind === 'link') fs.symlinkSync(item.content, to);
    }
  }
}
