import path from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { tempDir, writeFiles } from '../testing/files.ts';
import { readJsonInput, readJsonLines } from './json.ts';

const saved = (content: string | Buffer) => path.join(writeFiles(tempDir(), { 'a.json': content }), 'a.json');
const text = '{"name": "Grüße"}';

test.each([
  ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['UTF-8 with a BOM', Buffer.from(`\uFEFF${text}`)],
])('a file in %s reads like a plain one', async (_, bytes) => {
  expect(await readJsonInput(saved(bytes), z.unknown())).toEqual({ name: 'Grüße' });
});

test('a syntax error is shown on its line', async () => {
  await expect(readJsonInput(saved('{\r\n"a": 1\r\n"b": 2\r\n}'), z.unknown())).rejects.toThrow(
    /a\.json: not valid JSON[^]*> 3 \| "b": 2/,
  );
});

test('a log that ends in the middle of a character gives its complete lines', async () => {
  expect(await readJsonLines(saved(Buffer.from('"ä"\n"ä').subarray(0, -1)), z.string())).toEqual(['ä']);
});
