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
