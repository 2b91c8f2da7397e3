import escapeRegExp from 'escape-string-regexp';
import type { TestRef } from '../drivers/lane/log.ts';

/** Playwright flags that change how tests run or are reported, but not which. Those marked true take a value. */
const NEUTRAL: Record<string, boolean | undefined> = {
  '--workers': true,
  '-j': true,
  '--reporter': true,
  '--add-reporter': true,
  '--trace': true,
  '--timeout': true,
  '--global-timeout': true,
  '--repeat-each': true,
  '--retries': true,
  '--max-failures': true,
  '-x': false,
  '--headed': false,
  '--quiet': false,
  '--forbid-only': false,
  '--fully-parallel': false,
  '--fail-on-flaky-tests': false,
  '--pass-with-no-tests': false,
  '--no-deps': false,
};

/** Whether these arguments may leave tests out, as --grep, --shard and a file name do. */
export function selectsTests(args: readonly string[]): boolean {
  for (let index = 0; index < args.length; index++) {
    const [flag = '', value] = args[index]?.split('=') ?? [];
    if (!Object.hasOwn(NEUTRAL, flag)) return true;
    if (NEUTRAL[flag] && value === undefined) index++;
  }
  return false;
}

/** Whether the user asked for something that only Playwright's own output shows. */
export function wantsRunnerOutput(args: readonly string[]): boolean {
  return args.some((arg) => /^--(reporter|add-reporter|list|help)(=|$)/.test(arg));
}

/** Playwright's arguments, without those that choose the config, the lane and the output. */
export function passedArguments(argv: readonly string[]): string[] {
  let skipping = 0;
  return argv.slice(argv.indexOf('test') + 1).filter((arg) => {
    if (!arg.startsWith('-')) return skipping-- <= 0;
    const chosen = /^(--project|--config|-c|--output)(=|$)/.exec(arg);
    // Only --project takes more than one value.
    skipping = !chosen || chosen[2] ? 0 : chosen[1] === '--project' ? Infinity : 1;
    return !chosen;
  });
}

/** The arguments that run this test again. A step of the lane itself needs the run's own `args`. */
export function argumentsToRepeat(test: TestRef | undefined, args: readonly string[]): readonly string[] {
  if (!test?.title || test.housekeeping) return args;
  // A hyphen needs no escape here, and people read this command.
  return ['--grep', test.title.replaceAll(' › ', ' ').split('-').map(escapeRegExp).join('-')];
}
