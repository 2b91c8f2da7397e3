import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/testing/**'];
const noSleep = 'Nothing sleeps: wait for an event, or use pollUntil with a deadline and a reason.';

const sleeps = [
  // A selector, because no-restricted-imports does not see `import()`.
  ':matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration)[source.value=/^(node:)?timers\\b/]',
  'CallExpression[callee.name=/^set(Timeout|Interval)$/]',
  'MemberExpression[property.name=/^(waitForTimeout|setTimeout|setInterval)$/]',
  'MemberExpression[object.name="Atomics"][property.name="wait"]',
].map((selector) => ({ selector, message: noSleep }));

const isFunction = '/FunctionExpression$/';
const nounNames = [
  'FunctionDeclaration > .id',
  `VariableDeclarator[init.type=${isFunction}] > .id`,
  `:matches(MethodDefinition, Property, PropertyDefinition)[value.type=${isFunction}] > .key`,
].map((name) => ({
  selector: `${name}[name=/[a-z0-9]Of$/]`,
  message: 'A function is not named "...Of". Name it by a verb that says what it does.',
}));

// What may import what is in .dependency-cruiser.js.
export default defineConfig(
  { ignores: ['dist', 'coverage', '.cache', '**/e2e-results', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: {
      globals: globals.node,
      // Cheaper than the project service, which is made for editors.
      parserOptions: {
        project: ['tsconfig.json', 'examples/tsconfig.json'],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      'no-restricted-syntax': ['error', ...sleeps, ...nounNames],
      // A quarter of the rules' time, and "erasableSyntaxOnly" already keeps enums out of this code.
      '@typescript-eslint/no-unsafe-enum-assignment': 'off',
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
  // This example was released before the rule on names, and stays as it is.
  { files: ['examples/toy-platform/**'], rules: { 'no-restricted-syntax': ['error', ...sleeps] } },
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
