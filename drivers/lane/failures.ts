import path from 'node:path';
import type { Problem } from '../core/errors.ts';
import { ownFile } from '../core/own-files.ts';
import { printable } from '../core/text.ts';
import type { Location } from './log.ts';
import { STAGES } from '../core/checks.ts';

interface Suspect {
  kind: string;
  stage?: string;
  check?: string;
  test?: string;
}

/** A test's own assertion may be about any stage before teardown. */
function placeInChain({ stage }: Suspect): number {
  return stage ? STAGES.findIndex((name) => name === stage) : STAGES.indexOf('teardown') - 0.5;
}

/**
 * The index of the failure to read first. Within a test, what follows its first failure is a knock-on.
 * Among tests, the earliest stage is taken, since later stages stand on it. Failures are in order of occurrence.
 */
export function firstCause(failures: readonly Suspect[]): number | undefined {
  const [first] = failures;
  // An interrupt or a missing prerequisite. What a lane lacks at its end, such as time, comes after its tests.
  if (first?.test === undefined) return first && 0;
  const leading = failures.filter(
    ({ test }, index) => test !== undefined && failures.findIndex((other) => other.test === test) === index,
  );
  const blocks = ({ kind }: Suspect): number => Number(kind !== 'failed');
  const [cause = first] = leading.sort((a, b) => placeInChain(a) - placeInChain(b) || blocks(a) - blocks(b));
  return failures.indexOf(cause);
}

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

/** Starts the message of a check that failed before the upgrade. The error that the test gets is without it. */
export const IN_OLD_VERSION = 'In the old version: ';

/** Whether an error that a test threw is this failure of a check. An assertion's own message comes before it. */
export function isToldBy(thrown: Problem, { message }: Pick<Problem, 'message'>): boolean {
  const [first = ''] = printable(message).replace(IN_OLD_VERSION, '').split('\n');
  return printable(thrown.message).includes(first) || thrown.seen?.split('\n')[0] === first;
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
