import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { toProblem } from '../../core/errors.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { commitAll } from '../../testing/monorepo.ts';
import { hashGolden, noteCapture, readEntries, requireBaseline, requireCapturable } from './corpus.ts';
import { render, type Golden } from './golden.ts';

const golden: Golden = { schemaVersion: 1, state: 'completed', journal: [], agent: [], output: 'a' };
const entry = (commit: string | null, dirty = false) => ({ commit, dirty, sha256: hashGolden(golden) });

function corpusWith(entries: object, text: unknown = render(golden)) {
  return writeFiles(tempDir(), { 'one.yml': text, 'manifest.json': { schemaVersion: 1, goldens: entries } });
}

test('a corpus stands only if it is as it was captured, at or before the cut-off', async () => {
  const repo = tempDir();
  const [before = '', cutoff = '', after = ''] = [1, 2, 3].map((n) =>
    commitAll(writeFiles(repo, { n: String(n) })),
  );
  const shallow = tempDir();
  execaSync('git', ['clone', '--quiet', '--depth=2', pathToFileURL(repo).href, shallow]);
  const verdict = (dir: string, more = {}) =>
    requireBaseline({ dir, repo, cutoff, ...more }).then(
      () => 'accepted',
      (error: unknown) => `${toProblem(error).kind}: ${toProblem(error).message}`,
    );
  const at = (commit: string | null, dirty?: boolean) => corpusWith({ one: entry(commit, dirty) });

  expect(await verdict(at(before))).toBe('accepted');
  expect(await verdict(at(cutoff), { cutoff: 'HEAD~1' })).toBe('accepted');
  expect(
    await verdict(corpusWith({ one: entry(before) }, SAVED_AS['BOM and CRLF'](`# mine\n${render(golden)}`))),
  ).toBe('accepted');
  expect(await verdict(at(after))).toMatch(
    /^usage: .* rejected: one\.yml .*not an ancestor of goldens\.cutoff/,
  );
  expect(await verdict(at('f'.repeat(40)))).toMatch(/^usage: .*not an ancestor/);
  expect(await verdict(at(before, true))).toMatch(/uncommitted changes/);
  expect(await verdict(at(null))).toMatch(/name no commit/);
  expect(await verdict(corpusWith({}))).toMatch(/is not in manifest\.json/);
  expect(await verdict(corpusWith({ one: entry(before) }, render({ ...golden, output: 'b' })))).toMatch(
    /edited after/,
  );
  expect(await verdict(at('--all'))).toMatch(/manifest\.json: goldens\.one\.commit: must be a commit hash/);
  expect(await verdict(at(before), { cutoff: 'v9' })).toMatch(/^usage: goldens\.cutoff: .* no commit "v9"/);
  expect(await verdict(at(after), { cutoff: undefined })).toBe('accepted');

  expect(await verdict(at(cutoff), { repo: shallow })).toBe('accepted');
  expect(await verdict(at(before), { repo: shallow })).toMatch(/^blocked: This clone is too shallow/);
  expect(await verdict(at(before), { repo: shallow, cutoff: before })).toMatch(
    /^blocked: This clone is too shallow/,
  );
  expect(await verdict(at(before), { repo: tempDir() })).toMatch(
    /^blocked: goldens\.cutoff cannot be checked/,
  );

  await requireCapturable({ dir: '', repo, cutoff }, entry(cutoff));
  await expect(requireCapturable({ dir: '', repo, cutoff }, entry(after))).rejects.toThrow(
    'No golden was updated',
  );
});

test('workers that update at once lose no entry, and a deleted golden leaves the manifest', async () => {
  const names = ['b', 'a', 'c'];
  const dir = writeFiles(
    corpusWith({ one: entry(null), gone: entry(null) }),
    Object.fromEntries(names.map((name) => [`${name}.yml`, ''])),
  );
  const [corpus, lock] = [{ dir, repo: dir }, path.join(tempDir(), 'lock')];
  await Promise.all(names.map((name) => noteCapture(corpus, name, entry(null), lock)));
  expect([...(await readEntries(corpus)).keys()]).toEqual(['a', 'b', 'c', 'one']);
  expect(JSON.parse(readFileSync(path.join(dir, 'manifest.json'), 'utf8')).schemaVersion).toBe(1);
});
