import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { brotliCompressSync, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../testing/files.ts';
import { EmbeddedArchives } from './archives.ts';
import { Matcher } from './matcher.ts';
import { scan } from './scan.ts';
import { requireSecrets, secretsIn } from '../core/secret.ts';

const SEEDED = { seed: 20261225, numRuns: 100 };
const VALUE = 'canary/9f+3"k &<ü>\\end?~~~';
const secrets = [{ variable: 'TOKEN', value: VALUE }];
const base64 = (data: string | Buffer) => Buffer.from(data).toString('base64');
const unpadded = (data: Buffer) => data.toString('base64url');
const afterScript = (...parts: Buffer[]) =>
  Buffer.concat([Buffer.from('#!/usr/bin/env python3\n'), ...parts]);
const each = (text: string, spell: (code: number) => string) =>
  text.replace(/[^]/g, (one) => spell(one.charCodeAt(0)));
const scanFiles = (files: Record<string, unknown>, limits = {}) =>
  scan(writeFiles(tempDir(), files), secrets, { limits });

function zip(name: string, content: string | Buffer, flags = 0) {
  const [raw, packed] = [Buffer.from(content), deflateRawSync(content)];
  const int = (bytes: number, ...values: number[]) =>
    values.map((value) => Buffer.from(new Uint32Array([value]).buffer).subarray(0, bytes));
  const shared = [
    ...int(2, 20, flags, 8, 0, 0),
    ...int(4, crc32(raw), packed.length, raw.length),
    ...int(2, name.length, 0),
  ];
  const local = Buffer.concat([...int(4, 0x04034b50), ...shared, Buffer.from(name), packed]);
  const central = Buffer.concat([
    ...int(4, 0x02014b50),
    ...int(2, 20),
    ...shared,
    ...int(2, 0, 0, 0),
    ...int(4, 0, 0),
    Buffer.from(name),
  ]);
  return Buffer.concat([
    local,
    central,
    ...int(4, 0x06054b50),
    ...int(2, 0, 0, 1, 1),
    ...int(4, central.length, local.length),
    ...int(2, 0),
  ]);
}

function tar(content: string | Buffer) {
  return create({ cwd: writeFiles(tempDir(), { first: 'x'.repeat(70_000), inner: content }), sync: true }, [
    'first',
    'inner',
  ]).read() as Buffer;
}

const FORMS: Record<string, (text: string) => string | Buffer> = {
  plain: (text) => text,
  'JSON in JSON in JSON': (text) => JSON.stringify(JSON.stringify(JSON.stringify(text))),
  'JSON with escaped slashes': (text) => JSON.stringify(text).replaceAll('/', '\\/'),
  'unicode escapes': (text) => each(text, (code) => `\\u${code.toString(16).padStart(4, '0')}`),
  'a URL in lower case, twice': (text) => encodeURIComponent(encodeURIComponent(text)).toLowerCase(),
  'a form': (text) => new URLSearchParams({ q: text }).toString(),
  HTML: (text) =>
    text.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll('<', '&lt;').replaceAll('/', '&#x2F;'),
  hex: (text) => Buffer.from(text).toString('hex'),
  'UTF-16': (text) => Buffer.from(text, 'utf16le'),
  'wrapped and coloured': (text) => text.replace(/.{7}/g, '$&\x1b[0m\r\n'),
  'wrapped base64': (text) => base64(text).replace(/.{16}/g, '$&\r\n'),
  'base64 of JSON': (text) => base64(JSON.stringify({ text })),
  'base64 of base64': (text) => base64(`Basic ${base64(text)}`),
  'base64 of UTF-16': (text) => base64(Buffer.from(text, 'utf16le')),
  'base64 gzip on a later line of JSON': (text) => JSON.stringify(`x\n${base64(gzipSync(text))}`),
  'unpadded base64 gzip before a word': (text) => `${unpadded(gzipSync(text))}\nDone in 3 s`,
  'unpadded base64 zip before a word': (text) => `${unpadded(zip('a', text))}\r\nDone`,
  'unpadded base64 gzip after other such lines': (text) =>
    ['a', 'ab', 'abc', text].map((line) => unpadded(gzipSync(line))).join('\n'),
  'a zipapp': (text) => afterScript(zip('__main__.py', text)),
  'a zip between other bytes, in a gzip file': (text) =>
    gzipSync(afterScript(Buffer.alloc(70_000), zip('a', 'first'), zip('b', text), Buffer.from('signature'))),
  'a tar.gz after a script': (text) => afterScript(gzipSync(tar(text))),
  'a named gzip file after a script': (text) =>
    afterScript(Buffer.from('\x1f\x8b\x08\x08\0\0\0\0\0\x03log\0', 'latin1'), gzipSync(text).subarray(10)),
  gzip: (text) => gzipSync(text),
  'a zip in a tar.gz': (text) => gzipSync(tar(zip('log', text))),
  'a zip in a page': (text) =>
    `<script>data:application/zip;base64,${base64(zip('report.json', JSON.stringify(base64(text))))}</script>`,
};

test.each(Object.entries(FORMS))('%s is found, and a near miss is not', async (_, form) => {
  const result = await scanFiles({
    hit: form(`key=${VALUE};`),
    miss: form(`key=${VALUE.replace('9f', '8f')};`),
  });
  expect(result).toMatchObject({ files: 2, hits: [{ file: 'hit', variable: 'TOKEN' }], unreadable: [] });
});

test('base64 is found at any alignment, in either alphabet, wherever the stream is split', () => {
  const matcher = new Matcher(secrets);
  fc.assert(
    fc.property(
      fc.uint8Array(),
      fc.uint8Array(),
      fc.constantFrom('base64' as const, 'base64url' as const),
      fc.nat(),
      (before, after, alphabet, cut) => {
        const text = Buffer.concat([before, Buffer.from(VALUE), after]).toString(alphabet);
        const [follow, at] = [matcher.follow(), cut % text.length];
        expect([...follow(text.slice(0, at)), ...follow(text.slice(at))]).toContain('TOKEN');
      },
    ),
    SEEDED,
  );
});

test('embedded archives come out whole, wherever the stream is split', () => {
  const archives = [zip('a', 'one'), gzipSync('two'), gzipSync('three')];
  const text = `x "${base64(archives[0] ?? '').replace(/.{20}/g, '$&\\n')}" notH4sIAAAA\\n${archives.slice(1).map(unpadded).join('\\n')}`;
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), (size) => {
      const cutter = new EmbeddedArchives();
      const pieces = [
        ...(text.match(new RegExp(`.{1,${size}}`, 'g')) ?? []).flatMap((chunk) => [...cutter.feed(chunk)]),
        ...cutter.feed('', true),
      ];
      expect(pieces.map((piece) => piece?.toString('hex') ?? ' ').join('')).toBe(
        archives.map((one) => `${one.toString('hex')} `).join(''),
      );
    }),
    SEEDED,
  );
});

test('a hit says where it is: inside archives, behind a link, or in a name', async () => {
  const plain = [{ variable: 'TOKEN', value: 'canary-value' }];
  const dir = writeFiles(tempDir(), {
    'a.zip': zip('b.zip', zip('c.txt', 'canary-value')),
    'canary-value.png': '',
    'page.br': brotliCompressSync('canary-value '.repeat(9)),
  });
  symlinkSync(writeFiles(tempDir(), { log: 'canary-value' }), path.join(dir, 'linked'), 'junction');
  symlinkSync(dir, path.join(dir, 'loop'), 'junction');
  expect(
    (await scan(dir, plain)).hits.map(({ file, inside }) => [file, file.endsWith('.br') ? '' : inside]),
  ).toEqual([
    ['a.zip', 'b.zip > c.txt'],
    ['canary-value.png', 'its name'],
    ['linked/log', undefined],
    ['page.br', ''],
  ]);
  expect(readFileSync(path.join(dir, 'linked/log'), 'utf8')).toBe('canary-value');
});

test.each<[string, () => Buffer, RegExp]>([
  ['a cut zip', () => zip('a', 'text').subarray(0, 40), /central directory/i],
  [
    'a cut gzip inside a zip',
    () => zip('a.gz', gzipSync('text '.repeat(99)).subarray(0, 20)),
    /a\.gz: unexpected end/,
  ],
  ['a cut tar', () => tar('text').subarray(0, 2000), /truncated/i],
  ['an encrypted zip', () => zip('a', 'text', 1), /encrypted/],
  ['an encrypted zipapp', () => afterScript(zip('a', 'text', 1)), /encrypted/],
  ['a cut zipapp', () => afterScript(zip('a', VALUE.slice(1)).subarray(0, 45)), /a: unexpected end/],
  ['cut base64 gzip', () => Buffer.from(base64(gzipSync(VALUE.slice(1))).slice(0, 32)), /unexpected end/],
  ['xz', () => Buffer.from('\xfd7zXZ\0', 'latin1'), /xz/],
  [
    'deep nesting',
    () => [1, 2, 3, 4, 5, 6, 7].reduce((inner) => gzipSync(inner), Buffer.from('x')),
    /deeper than 6/,
  ],
  ['a bomb', () => gzipSync(Buffer.alloc(3 * 1024 * 1024)), /more than 2 MB/],
])('%s is not clean', async (_, content, reason) => {
  expect(await scanFiles({ file: content() }, { expandedMb: 2 })).toMatchObject({
    hits: [],
    unreadable: [{ file: 'file', reason: expect.stringMatching(reason) }],
  });
});

test('what only begins like an archive is clean', async () => {
  const header = gzipSync('').subarray(0, 10);
  const files = { word: 'H4sIAAAA is how it begins', program: afterScript(header, Buffer.alloc(99, 0xff)) };
  expect(await scanFiles(files)).toEqual({ files: 2, hits: [], unreadable: [] });
});

test('a credentials file is also searched for by each token in it', () => {
  const json = JSON.stringify({
    oauth: {
      accessToken: 'access-0123456789',
      scopes: ['user:inference-scope'],
      token_uri: 'https://login.invalid/token',
    },
  });
  expect(secretsIn('V', ` ${json}\n`).map(({ value }) => value)).toEqual([json, 'access-0123456789']);
});

test.each([
  ['UNSET', 'UNSET is not set'],
  ['EMPTY', 'EMPTY is empty'],
  ['SHORT', 'fewer than 6'],
  ['sk-the-value', 'Secret 1 is not the name'],
  ['ghp_value', 'Secret 1 is not the name'],
])('the variable %s is refused', (name, message) => {
  expect(() => requireSecrets([name], { EMPTY: ' ', SHORT: 'abc', TOKEN: 'ghp_value' })).toThrow(message);
});
