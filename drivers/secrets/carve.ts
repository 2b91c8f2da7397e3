// Archives that lie between other bytes, as in a zipapp or a self-extracting script. Each packed file is found by its
// own header, since a zip's offsets may or may not count the prefix.
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createInflateRaw } from 'node:zlib';
import type { Member } from './archives.ts';

/** The first ten bytes of a zip's entry or of a gzip file, with only the values that writers use. */
// eslint-disable-next-line no-control-regex -- they are binary
const HEADER = /PK\x03\x04[\0-\x3f][^]{3}[\0-\x63]\0|\x1f\x8b\x08[\0-\x1f][^]{4}[\0\x02\x04][\0-\x13\xff]/g;
export const HEADER_LENGTH = 10;
/** A zip's name and extra field have up to 64 KB each. */
const LONGEST_HEADER = 30 + 2 * 0xffff;
const [STORED, DEFLATED] = [0, 8];

/** The text is latin1. */
export const holdsHeader = (text: string): boolean => text.search(HEADER) >= 0;

async function* findHeaders(file: string): AsyncGenerator<number> {
  let [carried, position] = ['', 0];
  for await (const chunk of createReadStream(file, 'latin1') as AsyncIterable<string>) {
    const text = carried + chunk;
    for (const { index } of text.matchAll(HEADER)) yield position - carried.length + index;
    [carried, position] = [text.slice(1 - HEADER_LENGTH), position + chunk.length];
  }
}

interface Header {
  name: string;
  length: number;
  /** Of data that is not deflated. */
  storedSize?: number;
}

function readZipHeader(bytes: Buffer): Header {
  const [flags, method, nameLength] = [bytes.readUInt16LE(6), bytes.readUInt16LE(8), bytes.readUInt16LE(26)];
  if (flags & 1) throw new Error('it is encrypted');
  if (method !== STORED && method !== DEFLATED)
    throw new Error(`it is compressed with the zip method ${method}, which cannot be opened here`);
  return {
    name: bytes.toString('utf8', 30, 30 + nameLength),
    length: 30 + nameLength + bytes.readUInt16LE(28),
    storedSize: method === STORED ? bytes.readUInt32LE(18) : undefined,
  };
}

/** By RFC 1952, the flags announce a checksum (2), an extra field (4), a name (8) and a comment (16). */
function readGzipHeader(bytes: Buffer): Header {
  const flags = bytes.readUInt8(3);
  let length = HEADER_LENGTH + (flags & 4 ? 2 + bytes.readUInt16LE(HEADER_LENGTH) : 0);
  for (const text of [8, 16]) if (flags & text) length = bytes.indexOf(0, length) + 1;
  return { name: '', length: length + (flags & 2) };
}

export async function* carve(file: string): AsyncGenerator<Member> {
  const handle = await open(file);
  /** A header before this is part of a member that has been read. */
  let done = 0;
  async function* inflate(start: number): AsyncGenerator<Buffer> {
    const [source, inflater] = [createReadStream(file, { start }), createInflateRaw()];
    let began = false;
    try {
      for await (const chunk of pipeline(source, inflater, () => undefined) as AsyncIterable<Buffer>) {
        began = true;
        yield chunk;
      }
      done = start + inflater.bytesWritten;
    } catch (error) {
      // What inflates to nothing only looks like a header, as in a program that writes archives.
      if (began) throw error;
    } finally {
      source.destroy();
    }
  }
  try {
    for await (const position of findHeaders(file)) {
      if (position < done) continue;
      const { buffer } = await handle.read({ buffer: Buffer.alloc(LONGEST_HEADER), position });
      const { name, length, storedSize } = (buffer[0] === 0x1f ? readGzipHeader : readZipHeader)(buffer);
      const start = position + length;
      if (storedSize === undefined) yield { name, content: inflate(start) };
      else if (storedSize > 0)
        yield { name, content: createReadStream(file, { start, end: (done = start + storedSize) - 1 }) };
    }
  } finally {
    await handle.close();
  }
}
