import { list, mapStrings } from './text.ts';
import type { Problem } from './problem.ts';
import { redact } from './redact.ts';

export type { Problem };
type Details = Omit<Problem, 'kind' | 'message'>;

/** The error that the framework throws for a failed check, a bad config or a missing prerequisite. */
export class ProblemError extends Error {
  /** What went wrong, as data. */
  readonly problem: Problem;

  constructor(given: Problem) {
    // Playwright copies an error's message into its report and its trace.
    const problem = mapStrings(given, (text) => redact(text));
    super(describeProblem(problem));
    this.name = new.target.name;
    this.problem = problem;
  }
}

/** The platform broke a check. */
export class CheckFailure extends ProblemError {
  constructor(message: string, details: Details = {}) {
    super({ kind: 'failed', message, ...details });
  }
}

/** Looking again cannot help, so no wait goes on after it. */
export class FinalFailure extends CheckFailure {}

/** A driver throws this when the platform says no to a command. A hang, a crash or a senseless reply is not a refusal. */
export class Refusal extends CheckFailure {}

/** Several findings as one failure: the first is the message, and the others follow. */
export function combineFailures([first = '', ...others]: readonly string[]): CheckFailure {
  const also = others.map((text) => `also: ${text}`);
  return new CheckFailure(
    `${first}.`,
    also.length ? { seen: list(also, '\n'), findings: [first, ...others].map((text) => `${text}.`) } : {},
  );
}

/** A prerequisite is missing. */
export class Blocked extends ProblemError {
  constructor(message: string, fix: string, details: Details = {}) {
    super({ kind: 'blocked', message, fix, ...details });
  }
}

/** A flag, the config or an input file is wrong. */
export class UsageError extends ProblemError {
  constructor(message: string, fix?: string, { seen }: Pick<Problem, 'seen'> = {}) {
    super({ kind: 'usage', message, ...(fix && { fix }), ...(seen && { seen }) });
  }
}

export function toProblem(error: unknown): Problem {
  return error instanceof ProblemError ? error.problem : { kind: 'failed', message: errorMessage(error) };
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function describeProblem(problem: Omit<Problem, 'kind'>, more: Record<string, string> = {}): string {
  const { message, expected, seen, command, fix } = problem;
  const rows = Object.entries({ expected, seen, command, fix, ...more }).flatMap(([label, text]) =>
    text ? [`  ${`${label}:`.padEnd(11)}${text.replaceAll('\n', `\n${' '.repeat(13)}`)}`] : [],
  );
  return [message, ...rows].join('\n');
}

/** Runs every step whatever happens, and throws the first failure. */
export async function runAll(...steps: (() => unknown)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const step of steps)
    await Promise.resolve()
      .then(step)
      .catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}
