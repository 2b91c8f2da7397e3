import path from 'node:path';
import { stringify } from 'yaml';
import { tempDir, writeFiles } from '../../../../drivers/testing/files.ts';
import { audit } from '../audit.ts';

export const TEST = "import { test } from 'vitest';\ntest('works', () => {});\n";
export const PR = '.github/workflows/ci.yml';

export const workflow = (steps: (string | object)[], job: object = {}, on: unknown = 'pull_request') =>
  stringify({
    on,
    jobs: { test: { ...job, steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)) } },
  });

export const manifest = (name: string, scripts: object = {}, more: object = {}) => ({
  name,
  scripts: { build: 'tsc', test: 'vitest run', ...scripts },
  ...more,
});

/** Packages a and b, with one test file each, which both kinds of workflow run. */
export function monorepo(files: Record<string, unknown> = {}) {
  return writeFiles(tempDir(), {
    'package.json': { name: 'top', workspaces: ['packages/*'] },
    'packages/a/package.json': manifest('@s/a'),
    'packages/a/src/one.test.ts': TEST,
    'packages/b/package.json': manifest('@s/b'),
    'packages/b/src/two.test.ts': TEST,
    [PR]: workflow(['npm test --workspaces']),
    '.github/workflows/release.yml': workflow(['npm test --workspaces'], {}, 'release'),
    ...files,
  });
}

/** The packages that the PR workflow gates: "a" in full, "a~" in part, "a?" perhaps. */
export async function gated(files: Record<string, unknown>) {
  const { workspaces } = await audit(monorepo(files));
  const marks: Record<string, string> = { gated: '', partial: '~', unknown: '?' };
  return workspaces
    .filter(({ pr }) => pr.status in marks)
    .map(({ dir, pr }) => `${path.basename(dir)}${marks[pr.status]}`)
    .join(' ');
}

export const top = (scripts: object) => ({
  'package.json': { name: 'top', workspaces: ['packages/*'], scripts },
});
