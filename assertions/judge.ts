import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { CHECKS, type CheckId } from '../drivers/core/checks.ts';
import type { CheckResult, Tracer } from '../drivers/core/tracer.ts';
import {
  CheckFailure,
  describeProblem,
  FinalFailure,
  toProblem,
  type Problem,
} from '../drivers/core/errors.ts';
import { inTime, pollUntil } from '../drivers/core/poll.ts';

export interface MatcherOptions {
  /** How long to keep looking. The default is the expect timeout. */
  timeout?: number;
}

/** There was nothing to look at. That fails a negated matcher too: what was not observed is not absent. */
export class Unobservable extends CheckFailure {}

/** Seen to be false, so a second look could only agree by luck. Unlike a broken page, it satisfies `.not`. */
export class Disproved extends FinalFailure {}

/** Says in a few words what holds, or throws a `CheckFailure`. */
export type Claim = readonly [id: CheckId, look: () => Promise<string | Held>];
type Held = Pick<CheckResult, 'facts' | 'warnings'> & { note: string };

export interface Judgement extends MatcherOptions {
  name: string;
  tracer: Tracer;
  /** The longest pause between two looks. */
  intervalMs?: number;
  /** Looked at in order, up to the first that does not hold. */
  claims: readonly Claim[];
}

interface Look {
  held: (Held & { id: CheckId })[];
  broken?: { id: CheckId; problem: Problem; conclusive: boolean; final: boolean };
}

async function look(claims: readonly Claim[]): Promise<Look> {
  const held: Look['held'] = [];
  for (const [id, probe] of claims) {
    try {
      const seen = await probe();
      held.push({ id, ...(typeof seen === 'string' ? { note: seen } : seen) });
    } catch (error) {
      const final = error instanceof FinalFailure;
      const conclusive = final
        ? error instanceof Disproved
        : error instanceof CheckFailure && !(error instanceof Unobservable);
      return { held, broken: { id, problem: toProblem(error), conclusive, final } };
    }
  }
  return { held };
}

/** Playwright tells a matcher so only by the title of its step. Where it does not, the test is taken to have stopped. */
function isSoft(state: ExpectMatcherState): boolean {
  return 'title' in state && String(state.title).startsWith('Expect "soft ');
}

/** The body of every matcher: retries, honours `.not` and the timeout, and records the checks. */
export async function judge(
  state: ExpectMatcherState,
  { name, tracer, claims, timeout, intervalMs }: Judgement,
): Promise<MatcherReturnType> {
  const started = performance.now();
  let last: Look = { held: [] };
  const holds = (): boolean => (state.isNot ? last.broken?.conclusive === true : !last.broken);
  await inTime(
    pollUntil({ reason: name, timeoutMs: timeout ?? state.timeout, intervalMs }, async () => {
      last = await look(claims);
      return holds() || last.broken?.final;
    }),
  );
  const satisfied = holds();
  const durationMs = Math.round(performance.now() - started);
  const { held, broken } = last;
  const id = broken?.id ?? held.at(-1)?.id;
  const seen = held.map(({ note }) => note).join('; ');
  const problem = broken?.problem ?? {
    kind: 'failed',
    message: `not.${name} failed: ${seen}.`,
    expected: `not so: ${id ? CHECKS[id] : name}`,
    seen,
  };

  // A negation that holds is no evidence that the check itself does.
  if (!state.isNot)
    held.forEach((one, index) =>
      tracer.record({ ...one, durationMs: satisfied && index === 0 ? durationMs : 0 }),
    );
  if (!satisfied && id) tracer.record({ id, durationMs, problem, ...(isSoft(state) && { soft: true }) });
  return {
    name,
    pass: satisfied !== state.isNot,
    expected: problem.expected,
    actual: problem.seen,
    message: () => describeProblem(problem),
  };
}
