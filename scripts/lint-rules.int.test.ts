// Each lint is shown code that it must refuse.
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { ESLint } from 'eslint';
import { execa } from 'execa';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ownFile } from '../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../drivers/testing/files.ts';

const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['e2e-tests/platform/x.ts', 'await page.waitForTimeout(1);', /Nothing sleeps/],
  ['drivers/x.test.ts', 'setTimeout(() => 1, 1);', /Nothing sleeps/],
  ['scripts/x.ts', `import 'node:timers/promises';`, /Nothing sleeps/],
  ['scripts/x.ts', 'function nameOf() {}', /by a verb/],
  ['scripts/x.test.ts', 'const nameOf = () => 1;', /by a verb/],
  ['scripts/x.ts', 'class A { #nameOf() {} }', /by a verb/],
])('ESLint refuses, in %s: %s', async (filePath, code, message) => {
  const [result] = await eslint.lintText(code, { filePath });
  expect(result?.messages.map((found) => found.message)).toContainEqual(expect.stringMatching(message));
});

/** Runs one of our lint scripts, with its config, on these files in place of ours. */
async function lint(script: string, config: string, files: Record<string, string>) {
  const read = (file: string) => readFileSync(ownFile(file), 'utf8');
  const cwd = writeFiles(tempDir(), {
    'package.json': read('package.json'),
    [config]: read(config),
    ...files,
  });
  symlinkSync(ownFile('node_modules'), path.join(cwd, 'node_modules'), 'junction');
  const command = JSON.parse(read('package.json')).scripts[script];
  return execa(command, { cwd, shell: true, preferLocal: true, reject: false, env: { NO_COLOR: '1' } });
}

test('lint:imports refuses each kind of wrong import, also of a type, and no other', async () => {
  const imports: [from: string, to: string, rule?: string][] = [
    ['assertions/a.ts', 'assertions/b.ts', 'file-cycle'],
    ['assertions/b.ts', 'assertions/a.ts'],
    ['assertions/one/a.ts', 'assertions/two/b.ts', 'folder-cycle'],
    ['assertions/two/a.ts', 'assertions/one/b.ts', 'folder-cycle'],
    ['drivers/a.ts', 'assertions/c.ts', 'layers'],
    ['assertions/d.ts', 'fixtures/a.ts', 'layers'],
    ['fixtures/b.ts', 'e2e-tests/platform/a.ts', 'layers'],
    ['e2e-tests/platform/b.ts', 'scripts/a.ts', 'layers'],
    ['drivers/install/npm/a.ts', 'drivers/config/a.ts', 'layers'],
    ['drivers/lane/a.ts', 'drivers/core/a.ts'],
    ['drivers/core/a.test.ts', 'drivers/lane/a.ts'],
    ['scripts/report/a.ts', 'scripts/lane/a.ts', 'layers'],
    ['scripts/b.ts', 'scripts/tools/a.ts', 'layers'],
    ['scripts/cli.ts', 'scripts/cli/a.ts'],
    ['drivers/core/b.ts', '@playwright/test', 'playwright-in-drivers'],
    ['fixtures/c.ts', '@playwright/test'],
    ['drivers/core/c.ts', 'drivers/testing/a.ts', 'development-code'],
    ['scripts/cli/b.ts', 'scripts/dev/a.ts', 'development-code'],
    ['scripts/c.ts', 'vitest', 'development-dependency'],
    ['scripts/dev/b.ts', 'vitest'],
    ['fixtures/reference-platform/packages/sdk/a.ts', 'drivers/core/a.ts', 'reference-platform'],
  ];
  const files = Object.fromEntries(imports.map(([, to]) => [to, '']));
  for (const [from, to] of imports) {
    const specifier = to.endsWith('.ts') ? `./${path.posix.relative(path.posix.dirname(from), to)}` : to;
    files[from] = `import type { A } from '${specifier}';`;
  }
  const { failed, stdout } = await lint('lint:imports', '.dependency-cruiser.js', files);

  const found = [...stdout.matchAll(/error ([\w-]+: \S+)/g)].map(([, violation]) => violation);
  const expected = imports.flatMap(([from, , rule]) =>
    rule ? `${rule}: ${rule === 'folder-cycle' ? path.posix.dirname(from) : from}` : [],
  );
  expect(failed).toBe(true);
  expect(found.sort()).toEqual([...expected, 'layers: scripts/cli/b.ts'].sort());
});

test('lint:dead finds an unused file, export, type and dependency', async () => {
  const { failed, stdout } = await lint('lint:dead', 'knip.jsonc', {
    'drivers/core/child-main.ts': `import 'zod'; import { used } from './parts.ts'; used();`,
    'drivers/core/parts.ts': 'export function used() {} export const spare = 1; export type Spare = 1;',
    'drivers/core/orphan.ts': '',
  });
  expect(failed).toBe(true);
  for (const unused of [/^drivers\/core\/orphan\.ts/m, /^spare /m, /^Spare /m, /^execa /m])
    expect(stdout).toMatch(unused);
  expect(stdout).not.toMatch(/child-main|^used |^zod /m);
});
