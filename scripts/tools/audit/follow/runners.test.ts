import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { audit } from '../audit.ts';
import { manifest, monorepo } from '../testing/repo.ts';

describe("a runner's patterns", () => {
  const tests = ['src/one.test.ts', 'src/deep/two.test.ts', 'e2e/three.spec.ts'];
  const vitest = (config: string) => ({
    'vitest.config.ts': `const root = path.join(__dirname, 'src');\nexport default defineConfig(${config});`,
  });
  const projects = vitest(
    `{ test: { projects: [{ test: { name: 'u', include: ['src/*.ts'] } }, { test: { name: 'e', dir: 'e2e' } }] } }`,
  );
  const playwright = {
    'playwright.config.ts': `export default { testDir: 'e2e', projects: [{ name: 'x', ...devices.x }, { name: 'y', testDir: 'src', testIgnore: /deep/ }] };`,
  };
  test.each([
    ['vitest run src/deep --reporter dot', {}, 'two'],
    ['vitest run "src/*.test.ts"', {}, ''],
    ['vitest run src/*.test.ts', {}, 'one'],
    ['vitest list', {}, ''],
    ['vitest', vitest(`{ root, test: { exclude: [...configDefaults.exclude, 'deep'] } }`), 'one'],
    [
      'vitest',
      {
        ...vitest(`mergeConfig(require('./base'), { test: { include: ['e2e/*'] } })`),
        'base.ts': "export default { test: { include: ['src/*'] } };",
      },
      'three one',
    ],
    ['vitest', vitest('{ test: { include: computed() } }'), 'three two one'],
    ['vitest', vitest("{ test: { exclude: process.env.CI ? ['e2e/**'] : [] } }"), 'two one'],
    ['vitest --typecheck.only', {}, ''],
    ['mocha', {}, ''],
    ['mocha', { '.mocharc.yml': 'spec: .' }, 'three two one'],
    ['mocha "src/**" --ignore "src/deep/**"', {}, 'one'],
    ['vitest', projects, 'three one'],
    ['vitest --project e', projects, 'three'],
    [
      'jest',
      {
        'jest.config.js':
          "module.exports = { roots: ['<rootDir>/src'], testPathIgnorePatterns: ['/deep/'] };",
      },
      'one',
    ],
    ['jest', { 'jest.config.json': { testMatch: ['<rootDir>/e2e/*.ts'] } }, 'three'],
    ['playwright test', playwright, 'three one'],
    ['playwright test --project=y', playwright, 'one'],
    ['playwright install', playwright, ''],
    ['node --test', {}, 'two one'],
    ['node --import tsx --test src/**/*.test.ts', {}, 'two'],
    ['tsx --test "src/**/*.test.ts"', {}, 'two one'],
    ['c8 -r lcov mocha -r tsx e2e', {}, 'three'],
  ])('of `%s` (%#)', async (command, configs, expected) => {
    const own = {
      ...Object.fromEntries(tests.map((file) => [file, ''])),
      ...configs,
      'package.json': manifest('@s/a', { test: command }),
    };
    const { findings } = await audit(
      monorepo(Object.fromEntries(Object.entries(own).map(([file, text]) => [`packages/a/${file}`, text]))),
    );
    const missed = findings.flatMap((finding) => finding.tests ?? []);
    const run = tests.toSorted().filter((file) => !missed.includes(`packages/a/${file}`));
    expect(run.map((file) => path.basename(file).split('.')[0]).join(' ')).toBe(expected);
  });
});
