import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentSchema } from '../../agents/schema.ts';
import { tempDir } from '../../testing/files.ts';
import { adoptDefects, readDefectRecord } from './file.ts';

const entry = { owner: 'équipe', test: 'a', failure: 'It broke.', reason: 'Later.', expires: '2099-01-01' };
const document = (...defects: object[]) => ({ schemaVersion: 1, defects });

function store(text?: string | Buffer): string {
  const file = path.join(tempDir(), text === undefined ? 'new folder' : '', 'known defects.json');
  if (text !== undefined) writeFileSync(file, text);
  return file;
}

async function open(knownDefects: string | undefined, adopting = false) {
  const record = await readDefectRecord('lane', { knownDefects, agent: agentSchema.parse({}) }, adopting);
  if (!record) throw new Error('There is no record.');
  return record;
}

test.each(['utf8', 'utf16le'] as const)(
  'a byte order mark and CRLF read like a clean file, in %s',
  async (encoding) => {
    const text = `\ufeff${JSON.stringify(document(entry), null, 2).replaceAll('\n', '\r\n')}`;
    expect((await open(store(Buffer.from(text, encoding)))).defects).toEqual([entry]);
  },
);

test.each([
  [{ expires: '01/02/2027' }, 'defects.0.expires: "01/02/2027" is ambiguous or no date'],
  [{ expires: '2027-02-30' }, 'defects.0.expires'],
  [{ owner: ' ' }, 'defects.0.owner: must not be empty'],
  [{ reason: undefined }, 'defects.0.reason: is missing'],
  [{ lane: 'cluster' }, 'defects.0.lane: unknown field'],
  [{ failure: 'The <any>.' }, 'defects.0.failure: would match almost any failure'],
])('%o is refused, also under --adopt', async (changes, message) => {
  await expect(open(store(JSON.stringify(document({ ...entry, ...changes }))), true)).rejects.toThrow(
    message,
  );
});

test('a file that is missing, too new or a folder is refused, and so is --adopt with none', async () => {
  await expect(open(store())).rejects.toThrow('add --adopt');
  await expect(open(store('{"schemaVersion":2,"defects":[]}'))).rejects.toThrow('schemaVersion: must be 1');
  await expect(open(tempDir(), true)).rejects.toThrow('is a folder');
  await expect(open(path.join(store(''), 'inner.json'), true)).rejects.toThrow('cannot write');
  await expect(open(undefined, true)).rejects.toThrow('--adopt needs a file');
});

test('--adopt refuses a file whose accents it would lose', async () => {
  const file = store(Buffer.from(JSON.stringify(document(entry)), 'latin1'));
  await expect(open(file, true)).rejects.toThrow('is not in UTF-8');
});

test('adopting keeps the text that people wrote, also during the run', async () => {
  const file = store('');
  const record = await open(file, true);
  const text = JSON.stringify(document(entry), null, '\t').replaceAll('\n', '\r\n');
  writeFileSync(file, text);
  const { added } = await adoptDefects(
    record,
    ['a', 'b'].map((title) => ({ test: title, message: 'It broke.' })),
  );
  const after = readFileSync(file, 'utf8');
  expect(after.startsWith(`${text.replace(/\s*\]\s*\}$/, '')},\r\n\t\t{\r\n\t\t\t"test": "b",`)).toBe(true);
  expect([added, readdirSync(path.dirname(file))]).toEqual([1, ['known defects.json']]);
});

test('runs that adopt side by side lose nothing, and only untouched entries are removed once fixed', async () => {
  const file = store();
  const record = await open(file, true);
  await Promise.all(
    ['a', 'b', 'c'].map((title) => adoptDefects(record, [{ test: title, message: 'It broke.' }])),
  );
  writeFileSync(file, readFileSync(file, 'utf8').replace('unassigned', 'ui team'));
  const { defects } = await open(file);
  expect(await adoptDefects(record, [], defects)).toMatchObject({ added: 0, removed: 2 });
  expect((await open(file)).defects).toMatchObject([{ owner: 'ui team' }]);
});
