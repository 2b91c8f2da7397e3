import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['drivers/core/x.ts', `import '../../assertions/judge.ts';`, /drivers may not import/],
  ['drivers/core/x.ts', `await import('@playwright/test');`, /without Playwright/],
  ['assertions/x.ts', `export * from '../fixtures/test.ts';`, /assertions may not import/],
  ['fixtures/x.ts', `import '../e2e-tests/platform/suites.ts';`, /fixtures may not import/],
  ['e2e-tests/platform/x.ts', `import '../../scripts/cli.ts';`, /e2e-tests may not import/],
  [
    'fixtures/reference-platform/packages/sdk/x.js',
    `import '../../../../drivers/core/os/index.ts';`,
    /shares no code/,
  ],
  ['e2e-tests/platform/x.ts', 'await page.waitForTimeout(1);', /Nothing sleeps/],
  ['drivers/x.test.ts', 'setTimeout(() => 1, 1);', /Nothing sleeps/],
  ['scripts/x.ts', `import 'node:timers/promises';`, /Nothing sleeps/],
])('the linter refuses, in %s: %s', async (filePath, code, message) => {
  const [result] = await eslint.lintText(code, { filePath });
  expect(result?.messages.map((found) => found.message)).toContainEqual(expect.stringMatching(message));
});
