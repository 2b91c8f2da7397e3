import { defineConfig } from 'vitest/config';

// The runs that tests start must not write to the summary of the job that runs the tests.
for (const name of ['GITHUB_ACTIONS', 'GITHUB_STEP_SUMMARY']) Reflect.deleteProperty(process.env, name);

const exclude = ['**/node_modules/**', 'dist/**', '.cache/**'];

export default defineConfig({
  test: {
    // The default keeps a core free, which on two cores is half of them.
    maxWorkers: '100%',
    // For the floor in testing/floors.json. It is taken from the unit project: the rest runs in child processes.
    coverage: {
      include: ['{drivers,assertions,scripts}/**/*.ts'],
      exclude: ['**/testing/**', '**/*.d.ts'],
      reporter: ['text-summary', 'json-summary'],
    },
    projects: [
      { test: { name: 'unit', include: ['**/*.test.ts'], exclude: [...exclude, '**/*.int.test.ts'] } },
      {
        test: {
          name: 'integration',
          include: ['**/*.int.test.ts'],
          exclude: [...exclude, '**/*.slow.int.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        // Runs on real software, for "npm run test:slow".
        test: {
          name: 'slow',
          include: ['**/*.slow.int.test.ts'],
          exclude,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
