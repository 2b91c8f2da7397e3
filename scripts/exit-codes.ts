import type { Assessment } from '../drivers/lane/evidence.ts';

export const EXIT_CODES = { passed: 0, failed: 1, usage: 2, blocked: 3 } as const;

export function toExitCode({ verdict, failures }: Pick<Assessment, 'verdict' | 'failures'>): number {
  const misused = failures.length > 0 && failures.every(({ kind }) => kind === 'usage');
  return EXIT_CODES[misused ? 'usage' : verdict];
}
