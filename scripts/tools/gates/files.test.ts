import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { z } from 'zod';
import { credentialSources } from '../../../drivers/agents/harnesses/credentials.ts';
import { harnessSchema } from '../../../drivers/agents/harnesses/harness-schema.ts';
import { HARNESSES } from '../../../drivers/agents/harnesses/presets.ts';
import { readJsonInput } from '../../../drivers/core/json.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { entry, LANE, supportMatrix, night } from '../../testing/ledger.ts';
import { openLedger } from './ledger.ts';
import { listCells, listLanes, matrixSchema } from './matrix.ts';
import { quarantineSchema } from './quarantine.ts';
import { renderResult } from './result.ts';

const read = <T>(content: unknown, schema: z.ZodType<T>) =>
  readJsonInput(path.join(writeFiles(tempDir(), { 'f.json': content }), 'f.json'), schema);
const quarantine = (...entries: object[]) => ({ schemaVersion: 1, entries });

test.each(Object.entries(SAVED_AS))(
  'a quarantine saved as %s, with dates alone, reads like the clean form',
  async (_, save) => {
    const typed = quarantine(
      entry(0, 0, { issue: '#7', enteredAt: '2026-03-01', expiresAt: ' 2026-03-15T02:00+02:00' }),
    );
    const clean = quarantine(
      entry(0, 0, { enteredAt: '2026-03-01T00:00:00Z', expiresAt: '2026-03-15T00:00:00Z' }),
    );
    expect(await read(save(JSON.stringify(typed, null, 2)), quarantineSchema)).toEqual(
      await read(clean, quarantineSchema),
    );
  },
);

test.each([
  [{ expiresAt: '03/04/2026' }, /f\.json: entries\.1\.expiresAt: "03\/04\/2026" is ambiguous/],
  [{ expiresAt: '2026-03-04T10:00:00' }, /expiresAt: .* is ambiguous/],
  [{ expiresAt: '2026-02-30' }, /expiresAt: .* no date/],
  [{ expiresAt: '2026-01-01' }, /expiresAt: must be after enteredAt/],
  [{ issue: 'TODO' }, /entries\.1\.issue: must name an issue/],
  [{ check: 'ui.colour' }, /check: is not the id of a check/],
  [{ laneId: LANE }, /entries\.1\.laneId: is in entry 0 already/],
])('an entry with %j is refused by file, entry and field', async (change, message) => {
  await expect(
    read(quarantine(entry(0, 1), entry(0, 1, { laneId: 'other', ...change })), quarantineSchema),
  ).rejects.toThrow(message);
});

test.each([
  ['unsupported-by-vendor', /harnesses\.codex\.macos\.evidence/],
  ['blocked', /codex\.macos\.issue/],
  [{ status: 'fixture-blocked', issue: 1 }, /codex\.macos\.expiresAt/],
  ['skipped', /codex\.macos\.status/],
])('the cell %j is refused', async (macos, message) => {
  await expect(read(supportMatrix({ macos }), matrixSchema)).rejects.toThrow(message);
});

test('every lane of the shipped matrix has a preset, whose credentials are listed and passed on', async () => {
  const lanes = listLanes(
    listCells(await readJsonInput(ownFile('e2e-tests/harness-os-support.json'), matrixSchema), 0),
  );
  expect([lanes.length, lanes.filter(({ harness }) => !HARNESSES.some(({ id }) => id === harness))]).toEqual([
    28,
    [],
  ]);
  const variables = HARNESSES.flatMap((one) => credentialSources(harnessSchema.parse(one), false))
    .map(({ variable }) => variable)
    .filter((name) => name.startsWith('HARNESS_'));
  for (const file of ['e2e-tests/harness-credentials.md', '.github/workflows/harness-matrix.yml'])
    expect(
      variables.filter((name) => !readFileSync(ownFile(file), 'utf8').includes(name)),
      file,
    ).toEqual([]);
});

test('a ledger takes a run once, and a torn line costs no other', async () => {
  const ledger = path.join(tempDir(), 'ledger.jsonl');
  const open = (text: string) => {
    writeFileSync(ledger, text);
    return openLedger({ ledger });
  };
  const add = async (text: string, ...days: number[]) => {
    await (await open(text)).add(days.map((day) => night(day, LANE)));
    return readFileSync(ledger, 'utf8');
  };
  const whole = await add('', 0, 1, 1);
  expect([await add(whole, 0, 1), (await open(whole)).records.length]).toEqual([whole, 2]);
  const mended = await add(whole.slice(0, -20), 1, 2);
  expect(mended.startsWith(whole.slice(0, -20))).toBe(true);
  expect(await open(mended.replaceAll('\n', '\r\n'))).toMatchObject({
    torn: [2],
    records: [0, 1, 2].map((day) => ({ runId: `run-${day}` })),
  });
  await expect(open(whole.replace('"schemaVersion":1', '"schemaVersion":2'))).rejects.toThrow(
    'ledger.jsonl: line 1: schemaVersion',
  );
});

test('text stays text in a job summary', () => {
  const markdown = renderResult('gate', {
    problems: ['<img> [a](b)'],
    summary: '',
    table: [['a'], ['x | y\n# z']],
  });
  expect(markdown.split('\n').slice(2, 7)).toEqual([
    '- &#60;img&#62; &#91;a&#93;(b)',
    '',
    '| a |',
    '| - |',
    '| x &#124; y # z |',
  ]);
});
