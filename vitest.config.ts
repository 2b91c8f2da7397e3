import { defineConfig } from 'vitest/config';

const exclude = ['**/node_modules/**', 'dist/**', '.cache/**'];

export default defineConfig({
  test: {
    // The default keeps a core free, which on two cores is half of them.
    maxWorkers: '100%',
    projects: [
      { test: { name: 'unit', include: ['**/*.test.ts'], exclude: [...exclude, '**/*.int.test.ts'] } },
      {
        test: {
          name: 'integration',
          include: ['**/*.int.test.ts'],
          exclude,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
