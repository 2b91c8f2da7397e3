// This repository's own workflows are the templates, so what is linted and tested here is what users get.
import { readFileSync } from 'node:fs';
import { ownFile } from '../../../drivers/core/own-files.ts';
import type { Manager } from '../../../drivers/install/source/workspace.ts';
import type { Survey } from './survey.ts';

/** Not "setup", which a repo may well have for its own ends. */
export const ACTION = '.github/actions/platform-e2e-setup';
export const PUBLISH = '.github/workflows/publish.yml';
const MAIN = '.github/workflows/platform-e2e.yml';

const SET_UP: Record<Manager, string> = {
  npm: 'npm ci',
  pnpm: 'corepack enable && pnpm install --frozen-lockfile',
  yarn: 'corepack enable && yarn install --immutable',
  'yarn 1': 'yarn install --frozen-lockfile',
  bun: 'npm install --global bun && bun install --frozen-lockfile',
};

const FOR_THE_WHOLE_CHAIN = [
  MAIN,
  '.github/workflows/harness-matrix.yml',
  PUBLISH,
  'e2e-tests/harness-os-support.json',
  'e2e-tests/quarantine.json',
  'e2e-tests/harness-credentials.md',
];

/** The text of each file, by its path in the user's repo. Without runs there is no live lane, matrix or release gate. */
export function workflowFiles(
  { manager, hasLockFile, hasBuildScript }: Survey,
  configName: string,
  { hasRuns, hasPrograms }: { hasRuns: boolean; hasPrograms: boolean },
): [string, string][] {
  const build = hasBuildScript ? `${manager.replace(' 1', '')} run build` : 'npm run build --if-present';
  // "npm ci" refuses to work without a lock file.
  const setUp = manager === 'npm' && !hasLockFile ? 'npm install' : SET_UP[manager];
  const adapt = (file: string): string =>
    readFileSync(ownFile(file), 'utf8')
      .replace(/(?<=E2E_CONFIG: ).*/, configName)
      .replace(/^ {2}explore:\n(.+\n)+\n/m, hasPrograms ? '$&' : '')
      .replaceAll('./.github/actions/setup', `./${ACTION}`)
      .replace('npm ci && npm run build --if-present', `${setUp} && ${build}`);
  const action: [string, string] = [`${ACTION}/action.yml`, adapt('.github/actions/setup/action.yml')];
  if (!hasRuns) return [action, [MAIN, adapt('templates/install-only.yml')]];
  return [action, ...FOR_THE_WHOLE_CHAIN.map((file): [string, string] => [file, adapt(file)])];
}
