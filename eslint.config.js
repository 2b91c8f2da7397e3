import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Each layer may import only the ones before it. */
const layers = ['drivers', 'assertions', 'fixtures', 'e2e-tests', 'scripts'];
const tests = ['**/*.test.ts', '**/testing/**'];
const noSleep = 'Nothing sleeps: wait for an event, or use pollUntil with a deadline and a reason.';
const timerModules = ['timers', 'timers/promises', 'node:timers', 'node:timers/promises'];

/**
 * Selectors, because no-restricted-imports does not see `import()`.
 * @param {string} pattern
 * @param {string} message
 */
function banImport(pattern, message) {
  const nodes = 'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration';
  return { selector: `:matches(${nodes})[source.value=/${pattern.replaceAll('/', '\\u002F')}/]`, message };
}

const sleeps = [
  banImport(`^(${timerModules.join('|')})$`, noSleep),
  { selector: 'CallExpression[callee.name=/^set(Timeout|Interval)$/]', message: noSleep },
  {
    selector: 'MemberExpression[property.name=/^(waitForTimeout|setTimeout|setInterval)$/]',
    message: noSleep,
  },
  { selector: 'MemberExpression[object.name="Atomics"][property.name="wait"]', message: noSleep },
];

/** @type {import('eslint').Linter.Config[]} */
const direction = layers.slice(0, -1).map((layer, index) => {
  const above = layers.slice(index + 1);
  const bans = [
    banImport(`^(\\.\\./)+(${above.join('|')})/`, `${layer} may not import ${above.join(', ')}.`),
  ];
  if (layer === 'drivers')
    bans.push(banImport('playwright', 'Drivers are plain async code, without Playwright.'));
  return { files: [`${layer}/**`], rules: { 'no-restricted-syntax': ['error', ...sleeps, ...bans] } };
});

export default defineConfig(
  { ignores: ['dist', 'coverage', '.cache', '**/e2e-results', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: {
      globals: globals.node,
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      'no-restricted-syntax': ['error', ...sleeps],
      // Playwright reads a fixture's dependencies from its first parameter, even when it has none.
      'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: tests,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  direction,
  {
    files: ['fixtures/reference-platform/packages/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...sleeps,
        banImport('^(\\.\\./){2}|^platform-e2e', 'The reference platform shares no code with the framework.'),
      ],
    },
  },
  { files: ['fixtures/reference-platform/**/public/**'], languageOptions: { globals: globals.browser } },
  {
    // Tests need no annotations, so what they parse is untyped.
    files: tests,
    rules: Object.fromEntries(
      ['argument', 'assignment', 'call', 'member-access', 'return'].map((kind) => [
        `@typescript-eslint/no-unsafe-${kind}`,
        'off',
      ]),
    ),
  },
  { files: tests, rules: { '@typescript-eslint/restrict-template-expressions': 'off' } },
);
