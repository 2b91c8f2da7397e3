import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../../drivers/testing/files.ts';
import { findCandidates } from './candidates.ts';
import { sourceReader } from './source.ts';

function listCandidates(code: string) {
  const root = writeFiles(tempDir(), { 'a.test.ts': code });
  const found = sourceReader(root)({ file: 'a.test.ts', title: 't', occurrence: 1 });
  if (typeof found === 'string') throw new Error(found);
  return findCandidates(found).map(({ kind, line }) => `${kind}:${line}`);
}
const inTest = (body: string) => `test('t', async () => {\n${body}\n});`;

test.each([
  ['no-assertion:1', 'await save();'],
  ['no-assertion:1', 'expect.assertions(1); save(expect.any(String));'],
  ['early-return:2', 'if (!process.env.KEY) return;\nexpect(a).toBe(1);'],
  ['early-return:2', 'expect(a.id).toBe(1); if (!a.ok) return; expect(a.name).toBe(1);'],
  ['no-assertion:1', "save(expect.not.stringContaining('a'));"],
  ['count-only:2', 'expect(rows).toHaveLength(3);'],
  ['count-only:2', 'assert.ok(rows.length > 0);'],
  ['count-only:2', 'expect(await rows.count()).toBeGreaterThan(0);'],
  ['swallowed-error:2', 'try { expect(a).toBe(1); } catch {}'],
  ['swallowed-error:2', 'await save().catch((error) => console.log(error));\nexpect(a).toBe(1);'],
  ['timeout-as-success:2', 'await page.waitForURL(url).catch(() => {});\nexpect(a).toBe(1);'],
  ['timeout-as-success:2', 'await Promise.race([done, sleep(500)]);\nexpect(a).toBe(1);'],
  ['timeout-as-success:2', 'expect(ok || timedOut).toBe(true);'],
  ['timeout-as-success:2', "try { go(); } catch (e) { if (e.name !== 'TimeoutError') throw e; }"],
  ['timeout-as-success:2', "await new Promise((r) => { p.on('exit', r); setTimeout(r, 9); });\nassert(a);"],
])('%s is pointed out in: %s', (candidate, body) => {
  expect(listCandidates(inTest(body))).toEqual([candidate]);
});

test.each([
  'expect(rows).toHaveLength(0);',
  "expect(rows).toHaveLength(1); expect(rows[0]).toBe('a');",
  'expect(a).to.be.true;',
  'expect(() => save()).not.toThrow();',
  'assert.ok(problems.length === 0);',
  'expect(a.ok).toBe(true); if (!a.ok) return; expect(a.id).toBe(1);',
  'return expect(save()).rejects.toThrow();',
  'expect(rows.map((row) => { return row.id; })).toEqual([1]);',
  'try { save(); } catch (error) { expect(error.code).toBe(2); }',
  'const error = await save().catch((caught) => caught);\nexpect(error.code).toBe(2);',
  'try { expect(a).toBe(1); } finally { await close().catch(() => {}); }',
  "await new Promise((r, no) => { p.on('exit', r); setTimeout(no, 9); });\nassert(a);",
])('nothing is pointed out in: %s', (body) => {
  expect(listCandidates(inTest(body))).toEqual([]);
});

test('a helper in the same file counts as part of the test', () => {
  const helper = 'function check(rows) { expect(rows.length).toBe(2); check(rows); }\n';
  expect(listCandidates(helper + inTest('check(load());'))).toEqual(['count-only:1']);
});

test('a skipped test is pointed out', () => {
  expect(listCandidates("it.skip('t', () => assert(a));")).toEqual(['skipped:1']);
});
