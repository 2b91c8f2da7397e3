import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, readFileSync } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Header, Pax } from 'tar';
import { SMALL_FILE_BYTES } from '../../core/files.ts';
import type { PackageFile } from './contents.ts';

const BLOCK = 512;
/** The date that npm gives every entry, so that the same files make the same bytes. */
const MTIME = new Date('1985-10-26T08:15:00Z');

/** A file on disk, or one whose content is given. */
export type Entry = PackageFile & { content?: Buffer };

async function* archive(dir: string, entries: readonly Entry[]): AsyncGenerator<Buffer> {
  for (const entry of entries) {
    const { size, content } = entry;
    const name = `package/${entry.path}`;
    const block = Buffer.alloc(BLOCK);
    const header = new Header({
      path: name,
      size,
      mode: entry.executable ? 0o755 : 0o644,
      mtime: MTIME,
      type: 'File',
    });
    if (header.encode(block)) yield new Pax({ path: name, mtime: MTIME }).encode();
    yield block;
    const file = path.join(dir, entry.path);
    if (content ?? size < SMALL_FILE_BYTES) yield content ?? readFileSync(file);
    else yield* createReadStream(file) as AsyncIterable<Buffer>;
    yield Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
  }
  yield Buffer.alloc(2 * BLOCK);
}

/** Streams a tarball to disk. Entries are written by hand, since tar's packer reads only what is on disk. */
export async function writeTarball(
  file: string,
  dir: string,
  entries: readonly Entry[],
): Promise<{ integrity: string; bytes: number }> {
  const hash = createHash('sha512');
  let bytes = 0;
  await pipeline(
    archive(dir, entries),
    createGzip(),
    async function* (chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        bytes += chunk.length;
        yield chunk;
      }
    },
    createWriteStream(file),
  );
  return { integrity: `sha512-${hash.digest('base64')}`, bytes };
}
