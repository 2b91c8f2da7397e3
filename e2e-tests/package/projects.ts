// Projects outside this checkout, with the package installed as users install it.
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, test as base } from '@playwright/test';
import { execa } from 'execa';
import { BROWSER_VARIABLE, findBrowser } from '../../drivers/core/browser.ts';
import { hostPath } from '../../drivers/core/sandbox/env.ts';
import { INSTALL_MS } from '../../drivers/install/schema.ts';
import { namesIn } from '../../drivers/core/files.ts';
import { ownFile } from '../../drivers/core/own-files.ts';

/** Without what npm and Playwright have added on the way here, but for how the registry is reached. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) =>
        !/^(npm_(?!config_(registry|cafile)$)|PW_|TEST_|NODE_OPTIONS|FORCE_COLOR|GITHUB_)/.test(name),
    ),
  ),
  PATH: hostPath(process.env).join(path.delimiter),
  // Another version of Playwright looks for another download than the one that the setup made.
  [BROWSER_VARIABLE]: await findBrowser({ downloaded: () => chromium.executablePath() }),
};

/** Returns stdout, and throws with all the output unless the exit code is 0. */
export async function sh(cwd: string, file: string, ...args: string[]): Promise<string> {
  return (await execa(file, args, { cwd, env, extendEnv: false, timeout: INSTALL_MS })).stdout;
}

/** Runs a line in a shell, as a user types it. Any exit code is a result. */
export async function typeIn(cwd: string, line: string): Promise<{ exitCode?: number; output: string }> {
  const options = { cwd, env, extendEnv: false, timeout: INSTALL_MS };
  const { exitCode, all } = await execa(line, { ...options, shell: true, all: true, reject: false });
  return { exitCode, output: all };
}

export async function projectWith(dir: string, ...specs: string[]): Promise<string> {
  await mkdir(dir);
  await writeFile(path.join(dir, 'package.json'), '{ "private": true }');
  await sh(dir, 'npm', 'install', '--save-dev', '--prefer-offline', '--no-audit', '--no-fund', ...specs);
  return dir;
}

/** A repository of the working tree, with what is not committed yet. */
async function repositoryIn(dir: string): Promise<string> {
  const files = await sh(ownFile(), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((name) => name && existsSync(ownFile(name))))
    await cp(ownFile(file), path.join(dir, file));
  const author = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [['init'], ['add', '--all'], [...author, 'commit', '--no-verify', '--message=Test']])
    await sh(dir, 'git', ...args);
  return `git+${pathToFileURL(dir).href}`;
}

// No limit of their own: each command has one.
const shared = { scope: 'worker', timeout: 0 } as const;

export const test = base.extend<object, Record<'scratch' | 'tarball' | 'fromTarball' | 'fromGit', string>>({
  scratch: [
    async ({}, use) => {
      const dir = await mkdtemp(path.join(tmpdir(), 'consumers-'));
      await use(dir);
      await rm(dir, { recursive: true, force: true });
    },
    shared,
  ],
  tarball: [
    async ({ scratch }, use) => {
      await sh(ownFile(), 'npm', 'pack', `--pack-destination=${scratch}`);
      await use(path.join(scratch, (await namesIn(scratch)).find((name) => name.endsWith('.tgz')) ?? ''));
    },
    shared,
  ],
  fromTarball: [
    async ({ scratch, tarball }, use) =>
      use(await projectWith(path.join(scratch, 'my project'), tarball, '@types/node@20')),
    shared,
  ],
  fromGit: [
    async ({ scratch }, use) =>
      use(await projectWith(path.join(scratch, 'from-git'), await repositoryIn(path.join(scratch, 'repo')))),
    shared,
  ],
});
