import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECK_IDS } from '../../core/checks.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { applyPatch } from './inject.ts';
import { loadFaults, type Fault } from './schema.ts';

test('every check has a control', async () => {
  const covered = (await loadFaults(['reference'])).flatMap(({ checks }) => checks);
  expect(CHECK_IDS.filter((id) => !covered.includes(id))).toEqual([]);
});

const fault: Fault = {
  id: 'own',
  stage: 'ui',
  checks: ['ui.status'],
  patches: [{ package: '@a/b', file: 'c', remove: true }],
};
const saved = (content: unknown) => path.join(writeFiles(tempDir(), { 'f.json': content }), 'f.json');

test.each(Object.entries(SAVED_AS))('a fault file saved as %s is read', async (_, save) => {
  expect(
    await loadFaults([saved(save(JSON.stringify({ schemaVersion: 1, faults: [fault] }, null, 2)))]),
  ).toContainEqual(fault);
});

test.each([
  [{ id: 'stray-dotfile' }, /the id "stray-dotfile" is taken/],
  [{ checks: ['ui.colour'] }, /f\.json: faults\.0\.checks\.0/],
  [{ stage: 'create' }, /checks: must hold a check of the stage "create"/],
  [{ patches: [] }, /needs patches, wrap or observer/],
  [
    { patches: [{ package: '@a/b', file: '../c', remove: true }] },
    /patches\.0\.file: must be a relative path/,
  ],
  [{ patches: [{ package: '@a/b', file: 'c', find: 'x' }] }, /find with replace/],
  [{ message: '(' }, /message: must be a regular expression/],
])('a fault with %j is refused', async (change, message) => {
  await expect(loadFaults([saved({ schemaVersion: 1, faults: [{ ...fault, ...change }] })])).rejects.toThrow(
    message,
  );
});

test('a patch takes its text literally, over any line ends, and must match once', async () => {
  const dir = writeFiles(tempDir(), { f: 'a\r\nb\r\nb' });
  await expect(applyPatch(dir, { file: 'f', find: 'b', replace: '' })).rejects.toThrow('"b" occurs 2 times');
  await expect(applyPatch(dir, { file: 'g', remove: true })).rejects.toThrow('there is no such file');
  await applyPatch(dir, { file: 'f', find: 'a\nb', replace: '$&' });
  expect(readFileSync(path.join(dir, 'f'), 'utf8')).toBe('$&\nb');
});
