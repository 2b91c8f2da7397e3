import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { findBrowser } from '../../drivers/core/browser.ts';
import { os } from '../../drivers/core/os/index.ts';
import { compiledFile, ownFile } from '../../drivers/core/own-files.ts';
import { tempDir } from '../../drivers/testing/files.ts';
import { downloadedBrowser } from '../downloaded-browser.ts';

// Playwright's download lies in the real HOME, where a command with an empty one would not find it.
const browser = await findBrowser({ downloaded: downloadedBrowser }).catch(() => undefined);

/** A user's machine in small: a working folder, a HOME and a temp folder, all empty. */
export function machine() {
  const root = tempDir();
  const [cwd, home, tmp] = ['work', 'home', 'tmp'].map((name) => path.join(root, name)) as [
    string,
    string,
    string,
  ];
  for (const dir of [cwd, home, tmp]) mkdirSync(dir);
  const env = { ...os.homeVariables(home, tmp), PLATFORM_E2E_BROWSER: browser };
  return {
    cwd,
    home,
    tmp,
    env,
    cli: (args: string[], more: Record<string, string | undefined> = {}) =>
      execa(process.execPath, [compiledFile('scripts/cli.js'), ...args], {
        cwd,
        env: { ...env, ...more },
        reject: false,
        all: true,
      }),
    processes: async () =>
      (await os.listProcesses()).filter(
        ({ marker, command }) => marker?.startsWith(tmp) === true || command.includes(tmp),
      ),
    async expectNothingLeft() {
      expect(await this.processes()).toEqual([]);
      expect(readdirSync(tmp)).toEqual([]);
      expect(readdirSync(home)).toEqual([]);
    },
  };
}

/** A copy of the reference platform that a test may break. */
export function platformCopy(settings: object = {}) {
  const dir = tempDir();
  cpSync(ownFile('fixtures/reference-platform'), dir, { recursive: true });
  const config = path.join(dir, 'platform.config.json');
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), ...settings }));
  return { dir, config };
}

export function statuses(evidence: { stages: { name: string; status: string }[] }) {
  return Object.fromEntries(evidence.stages.map(({ name, status }) => [name, status]));
}

export function expectNoStackTrace(output: string) {
  expect(output).not.toMatch(/^\s+at .*:\d+/m);
}
