import { createReadStream } from 'node:fs';
import { PassThrough, pipeline } from 'node:stream';
import { createBrotliDecompress, createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import yauzl from 'yauzl';

/** A file inside another. It must be read to its end before the next is asked for. */
export interface Member {
  name: string;
  content: AsyncIterable<Buffer>;
}

export type Opener = (file: string) => AsyncIterable<Member> | Iterable<Member>;

async function* unzip(file: string): AsyncGenerator<Member> {
  // Names are not decoded, so an odd one is no reason to stop: nothing is written under them.
  const zip = await yauzl.openPromise(file, { autoClose: false, decodeStrings: false });
  try {
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted()) throw new Error('it is encrypted');
      yield { name: Buffer.from(entry.fileName).toString(), content: await zip.openReadStreamPromise(entry) };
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
export function chooseOpener(name: string, head: Buffer): Opener | undefined {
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

/** How base64 begins for a zip and for a gzip file, at the start of a run or after an escaped line end. */
const ARCHIVE_START = /(?:(?<![A-Za-z0-9+/])|(?<=\\[nrt]))(UEsDB[A-P]|H4sI[A-Za-z0-9+/]{2})/g;
/**
 * The first character that is neither base64 nor part of a line end, which may be escaped. Data without padding has
 * none, so a line that begins another archive ends it too.
 */
const RUN_END = /[^\w+/\r\n\\-]|\\(?![nr/]|$)|(?<=[\r\n]|\\[nr])(UEsDB[A-P]|H4sI[A-H])/;
/** An escape or a line that a chunk has only begun. */
const UNDECIDED = /([\r\n]|\\[nr])\w{0,5}$|\\$/;
const START_LENGTH = 8;

/** Cuts base64 archives out of a stream of text, such as the data in Playwright's HTML report. */
export class EmbeddedArchives {
  #pending = '';
  #inRun = false;
  /** Base64 is decoded four characters at a time. */
  #undecoded = '';

  /** Yields the bytes of the archive under way, and null at its end. */
  *feed(chunk: string, last = false): Generator<Buffer | null> {
    let text = this.#pending + chunk;
    // What was carried over begins with two characters of context, which have been looked at already.
    const seen = this.#pending.length === START_LENGTH ? 2 : 0;
    this.#pending = '';
    for (let from = seen; ; from = 0) {
      if (!this.#inRun) {
        ARCHIVE_START.lastIndex = from;
        const start = ARCHIVE_START.exec(text);
        if (!start) return void (this.#pending = text.slice(-START_LENGTH));
        [text, this.#inRun] = [text.slice(start.index), true];
      }
      const end = text.search(RUN_END);
      const ends = end >= 0 || last;
      if (!ends) this.#pending = UNDECIDED.exec(text.slice(-START_LENGTH))?.[0] ?? '';
      const run = text.slice(0, end >= 0 ? end : text.length - this.#pending.length);
      const digits = this.#undecoded + run.replace(/\\[nr]|[\\\r\n]/g, '');
      const whole = ends ? digits.length : digits.length - (digits.length % 4);
      this.#undecoded = digits.slice(whole);
      yield Buffer.from(digits.slice(0, whole), 'base64');
      if (!ends) return;
      yield null;
      [text, this.#inRun] = [text.slice(run.length), false];
    }
  }
}
