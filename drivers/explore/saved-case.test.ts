import path from 'node:path';
import { expect, test } from 'vitest';
import { CONSTRUCTS } from '../platforms/program.ts';
import { SAVED_AS, tempDir, writeFiles } from '../testing/files.ts';
import { listSavedCases, readSavedCase } from './saved-case.ts';

const task = { type: 'task', prompt: 't1' };
const saved = (one: object) => ({ schemaVersion: 1, invariant: 'output', message: 'It broke.', case: one });
const read = (content: unknown, constructs: (typeof CONSTRUCTS)[number][] = [...CONSTRUCTS]) =>
  readSavedCase(path.join(writeFiles(tempDir(), { 'a.json': content }), 'a.json'), constructs);
const nest = (type: string, depth: number): object =>
  depth === 0 ? task : { type, steps: [nest(type, depth - 1)] };

test.each(Object.entries(SAVED_AS))('a case that is saved as %s reads the same', async (_, save) => {
  const one = saved({ program: nest('loop', 1), repeat: true });
  expect(await read(save(JSON.stringify(one, null, 2)))).toEqual(one);
});

test.each([
  ['a later version', { ...saved({ program: task }), schemaVersion: 2 }, /schemaVersion.*must be 1/s],
  ['code in a prompt', saved({ program: { ...task, prompt: "'); exit(" } }), /prompt.*must be t1/s],
  ['an unknown field', saved({ program: task, seed: 1 }), /seed/],
  ['deep nesting', saved({ program: nest('catch', 9) }), /nested 8 deep at most/],
  ['too many steps', saved({ program: nest('loop', 8) }), /200 steps at most/],
  ['a branch of one step', saved({ program: nest('branch', 1) }), /wrong number of steps/],
  [
    'a crash at no point',
    saved({ program: task, disturbance: { step: 0, verb: 'create', crash: 'kill' } }),
    /needs point or afterMs/,
  ],
  [
    'two errors at once',
    saved({ program: { type: 'parallel', steps: [{ type: 'throw' }, { type: 'throw' }] } }),
    /no single right outcome/,
  ],
])('a case with %s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a case that needs a construct which is turned off is refused', async () => {
  await expect(read(saved({ program: nest('loop', 1) }), ['sequence'])).rejects.toThrow('construct "loop"');
});

test('a folder of cases may hold their scripts too, and must exist', () => {
  const dir = writeFiles(tempDir(), { 'b.JSON': '', 'a.json': '', 'a.sh': '', '._a.json': '' });
  expect(listSavedCases(dir).map((file) => path.basename(file))).toEqual(['a.json', 'b.JSON']);
  expect(() => listSavedCases(path.join(dir, 'none'))).toThrow('is not a folder');
});
