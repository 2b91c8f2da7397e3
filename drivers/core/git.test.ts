import { afterEach, expect, test, vi } from 'vitest';
import { tempDir } from '../testing/files.ts';
import { commitAll, monorepo } from '../testing/monorepo.ts';
import { resolveCommit, runGit } from './git.ts';

afterEach(() => vi.unstubAllEnvs());

test("git reads the folder's own repository, even when a hook of another one runs it", async () => {
  const [ours, other] = [monorepo({ a: {} }), monorepo({ b: {} })];
  const commit = commitAll(ours);
  commitAll(other);
  vi.stubEnv('GIT_DIR', `${other}/.git`);
  expect([await resolveCommit(ours, 'HEAD'), await resolveCommit(ours, '--all')]).toEqual([
    commit,
    undefined,
  ]);
});

test('a git that cannot be started has no exit code', async () => {
  vi.stubEnv('PATH', tempDir());
  expect(await runGit(tempDir(), ['status'])).toEqual({ exitCode: undefined, stdout: '', stderr: '' });
});
