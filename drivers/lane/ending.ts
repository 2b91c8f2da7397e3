import path from 'node:path';
import type { Problem } from '../core/errors.ts';
import { ownFile } from '../core/own-files.ts';
import { printable } from '../core/text.ts';
import type { Location } from './records.ts';

/** An error as Playwright hands it on, which keeps no more of a `ProblemError` than its text. */
export function problemIn(text: string): Problem {
  const [message = '', ...more] = printable(text)
    .replace(/^\w+: /, '')
    .split('\n')
    .filter((line) => line.trim());
  const kind = text.startsWith('UsageError: ')
    ? 'usage'
    : text.startsWith('Blocked: ')
      ? 'blocked'
      : 'failed';
  return { kind, message, seen: more.slice(0, 12).join('\n') || undefined };
}

/** The line of a test that failed, else its first. None for the standard suites, which are not the user's to mend. */
export function locationIn({ file, line }: Location, stack = ''): Location | undefined {
  if ([ownFile('e2e-tests', 'platform'), ownFile('dist')].some((dir) => file.startsWith(dir + path.sep)))
    return undefined;
  const [failedAt] = /^\d+/.exec(stack.split(`${file}:`)[1] ?? '') ?? [];
  return {
    file: path.relative(process.cwd(), file).replaceAll(path.sep, '/'),
    line: Number(failedAt ?? line),
  };
}
