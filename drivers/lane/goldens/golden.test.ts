import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { refuseUpdateInCi } from './corpus.ts';
import { firstDifference, trimDiff } from './difference.ts';
import { listHidden, parseGolden, readGolden, render, type Golden } from './golden.ts';

const golden: Golden = {
  schemaVersion: 1,
  state: 'completed',
  journal: [
    { type: 'A', data: { trace: '{{id-1}}', meta: { version: 1, by: 'me' } } },
    { type: 'PING', data: {} },
    { type: 'B', data: { trace: 'kept', session: '{{id-2}}' } },
  ],
  agent: [[{ type: 'end', data: { text: 'two\nlines' } }]],
  output: { done: true },
};
const saved = (content: unknown) => path.join(writeFiles(tempDir(), { 'g.yml': content }), 'g.yml');

test.each(Object.entries(SAVED_AS))('a golden saved as %s reads the same', async (_, save) => {
  expect(await readGolden(saved(save(render(golden))))).toEqual(golden);
});

test('any text survives the file', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', ' ', '\n', '\r', '\t', '#', ':', "'", '-', '世', '\u001b', '\u2028'),
  });
  fc.assert(
    fc.property(text, (output) => {
      expect(parseGolden('g.yml', render({ ...golden, output })).output).toBe(output);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test.each([
  ['', /g\.yml: empty/],
  ['state: [\nx', /g\.yml: not valid YAML: .*\(line 2\)/],
  [render(golden).replace('schemaVersion: 1', 'schemaVersion: 2'), /schemaVersion: must be 1/],
  [render(golden).replace('journal:', 'jurnal:'), /jurnal: unknown field/],
])('a bad golden is refused by file and cause: %#', async (text, message) => {
  await expect(readGolden(saved(text))).rejects.toThrow(message);
});

test('only what is ignored and differs counts as hidden', () => {
  const other = { ...golden, journal: golden.journal.filter(({ type }) => type !== 'PING') };
  expect(listHidden(golden, other, { ignoreEvents: ['PING'], ignoreFields: ['trace'] })).toEqual(['PING']);
});

test('ignored events and fields go, and shift no number', () => {
  const text = render(golden, { ignoreEvents: ['PING'], ignoreFields: ['A.trace', 'meta.version'] });
  expect(parseGolden('g.yml', text).journal).toEqual([
    { type: 'A', data: { meta: { by: 'me' } } },
    { type: 'B', data: { trace: 'kept', session: '{{id-1}}' } },
  ]);
});

test.each<[Partial<Golden>, string]>([
  [{ journal: golden.journal.toSpliced(1, 1) }, 'event 2 (B in place of PING)'],
  [{ journal: golden.journal.slice(0, 2) }, 'event 3 (nothing in place of B)'],
  [{ agent: [...golden.agent, []] }, "the agent's turn 2"],
  [{ output: null }, 'its output'],
  [{ state: 'failed' }, 'its state'],
])('%j differs first in %s', (change, where) => {
  expect(firstDifference(golden, { ...golden, ...change })).toBe(where);
});

test("a diff keeps each change, with its event's type", () => {
  const fields = ['a', 'b', 'c', 'd', 'e'].map((name) => `        ${name}: 1`);
  const diff = [
    '- Expected',
    '+ Received',
    '',
    '  journal:',
    '    - type: A',
    ...fields,
    '-       h: 1',
    '+       h: 2',
  ];
  expect(trimDiff(diff.join('\n')).split('\n').slice(1)).toEqual([
    '    - type: A',
    '  ...',
    ...diff.slice(-4),
  ]);
});

test('an update is refused in CI only', () => {
  expect(() => refuseUpdateInCi({ CI: 'true' })).toThrow('not updated in CI');
  expect(() => refuseUpdateInCi({ CI: 'false' })).not.toThrow();
});
