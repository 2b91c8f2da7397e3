import { createReadStream } from 'node:fs';
import { PassThrough, pipeline, type Readable } from 'node:stream';
import { promisify } from 'node:util';
import { createBrotliDecompress, createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import yauzl from 'yauzl';

/** A file inside another. It must be read to its end before the next is asked for. */
export interface Member {
  name: string;
  content: AsyncIterable<Buffer>;
}

type Opener = (file: string) => AsyncIterable<Member> | Iterable<Member>;

async function* unzip(file: string): AsyncGenerator<Member> {
  // Names are not decoded, so an odd one is no reason to stop: nothing is written under them.
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(file, {
    lazyEntries: true,
    autoClose: false,
    decodeStrings: false,
  });
  let failure: Error | undefined;
  let settle: (entry?: yauzl.Entry) => void = () => undefined;
  zip.on('entry', (entry: yauzl.Entry) => settle(entry)).on('end', () => settle());
  zip.on('error', (error: Error) => {
    failure = error;
    settle();
  });
  try {
    for (;;) {
      const entry = await new Promise<yauzl.Entry | undefined>((resolve) => {
        settle = resolve;
        zip.readEntry();
      });
      if (failure) throw failure;
      if (!entry) return;
      if (entry.isEncrypted()) throw new Error('it is encrypted');
      const content = await promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
      yield { name: Buffer.from(entry.fileName).toString(), content };
    }
  } finally {
    zip.close();
  }
}

async function* untar(file: string): AsyncGenerator<Member> {
  const entries = new PassThrough({ objectMode: true });
  const source = createReadStream(file).on('error', (error) => entries.destroy(error));
  const parser = new Parser({ strict: true, onReadEntry: (entry) => void entries.write(entry) });
  let current: PassThrough | undefined;
  parser
    .on('end', () => entries.end())
    .on('error', (error: Error) => (current?.destroy(error), entries.destroy(error)));
  source.pipe(parser);
  try {
    for await (const entry of entries as AsyncIterable<ReadEntry>) {
      current = entry.pipe(new PassThrough().on('error', () => undefined));
      yield { name: entry.path, content: current };
    }
  } finally {
    source.destroy();
  }
}

function inflating(create: typeof createGunzip | typeof createBrotliDecompress): Opener {
  // An error reaches whoever reads the content.
  return (file) => [{ name: '', content: pipeline(createReadStream(file), create(), () => undefined) }];
}

const CLOSED_FORMATS = {
  bzip2: 'BZh',
  xz: '\xfd7zXZ\0',
  zstd: '\x28\xb5\x2f\xfd',
  '7z': '7z\xbc\xaf',
  rar: 'Rar!\x1a',
  lz4: '\x04\x22\x4d\x18',
};

/** By content, since a name can lie. Throws for a compressed format that cannot be opened here. */
export function openerOf(name: string, head: Buffer): Opener | undefined {
  const start = head.toString('latin1');
  if (start.startsWith('PK\x03\x04')) return unzip;
  if (start.startsWith('\x1f\x8b')) return inflating(createGunzip);
  if (start.startsWith('ustar', 257)) return untar;
  // Brotli has no signature.
  if (name.endsWith('.br')) return inflating(createBrotliDecompress);
  const closed = Object.entries(CLOSED_FORMATS).find(([, signature]) => start.startsWith(signature))?.[0];
  if (closed) throw new Error(`it is compressed with ${closed}, which cannot be opened here`);
  return undefined;
}
