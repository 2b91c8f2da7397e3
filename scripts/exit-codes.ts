export const EXIT_CODES = { passed: 0, failed: 1, usage: 2, blocked: 3 } as const;
