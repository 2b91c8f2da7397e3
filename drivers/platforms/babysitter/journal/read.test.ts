import { renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../testing/files.ts';
import {
  completed,
  created,
  eventFile,
  eventText,
  requested,
  resolved,
  runWith,
  type Event,
} from '../../../testing/journals.ts';
import { describeFinding } from './event.ts';
import { readJournal } from './read.ts';

const healthy = [created, requested('a'), resolved('a'), completed];
const findings = async (dir: string) =>
  (await readJournal(dir)).findings.map(({ file, rule }) => [file, rule]);

test.each<[string, Event[]]>([
  ['created', [created]],
  ['waiting', [created, requested('a'), requested('b'), resolved('b')]],
  ['created', [created, requested('a'), ['COST_TRACKED'], resolved('a', 'error')]],
  ['created', [created, requested('a'), ['EFFECT_CANCELLED', { effectId: 'a' }]]],
  ['completed', [...healthy, ['PROCESS_LOG']]],
  ['failed', [created, ['RUN_FAILED']]],
  ['failed', [created, ['PROCESS_RUNTIME_ERROR']]],
  ['completed', [created, ['PROCESS_RUNTIME_ERROR'], completed]],
  ['halted', [created, ['RUN_HALTED']]],
])('a healthy journal leaves the run %s', async (state, events) => {
  expect(await readJournal(runWith(...events))).toMatchObject({ state, findings: [] });
});

test.each<[string, Event[]]>([
  ['run-created', [requested('a')]],
  ['run-created', [created, created]],
  ['one-ending', [created, completed, completed]],
  ['effect-pairing', [created, resolved('a')]],
  ['effect-pairing', [created, requested('a'), resolved('a', 'done')]],
  ['effect-pairing', [created, requested('a'), requested('a')]],
  ['effect-pairing', [created, requested('a'), resolved('a'), resolved('a')]],
])('the last event breaks the rule %s', async (rule, events) => {
  expect(await findings(runWith(...events))).toEqual([[eventFile(events.length), rule]]);
});

test.each([
  ['checksum', eventText(completed).replace('2026', '2027')],
  ['readable', eventText(completed).slice(0, 30)],
  ['readable', ''],
  ['readable', eventText(completed).replace('2026-01-01T', '1/1/2026 ')],
])('a damaged file breaks the rule %s', async (rule, text) => {
  expect(await findings(writeFiles(runWith(...healthy), { [eventFile(4)]: text }))).toEqual([
    [eventFile(4), rule],
  ]);
});

test('a gap is found', async () => {
  const dir = runWith(created, ['PROCESS_LOG'], completed);
  rmSync(path.join(dir, eventFile(2)));
  expect(await findings(dir)).toEqual([[eventFile(3), 'sequence']]);
});

test('ULIDs out of order are found', async () => {
  const dir = runWith(...healthy);
  renameSync(path.join(dir, eventFile(4)), path.join(dir, eventFile(4, 2)));
  expect(await findings(dir)).toEqual([[eventFile(4, 2), 'ulid-order']]);
});

test('no journal is not a valid journal', async () => {
  expect(await findings(tempDir())).toEqual([['journal', 'exists']]);
});

test('a stray file with a line break in its name is reported', async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows allows no such name');
  const dir = writeFiles(runWith(created), { 'journal/a\nb.json': {} });
  expect((await readJournal(dir)).findings.map(describeFinding)).toEqual([
    '"journal/a\\nb.json": the name is not SEQUENCE.ULID.json (file-name)',
  ]);
});
