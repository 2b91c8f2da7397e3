import type { Assessment } from '../evidence.ts';
import { excerpt, list } from '../../core/text.ts';
import type { Fault } from './schema.ts';

export interface Judgement {
  status: 'caught' | 'survived' | 'unknown';
  /** The failure that caught it, or why none did. */
  reason: string;
}

/** Caught means: the declared checks failed, no other did, and the first is of the declared stage. */
export function judgeControl(
  fault: Fault,
  { verdict, failures }: Pick<Assessment, 'verdict' | 'failures'>,
): Judgement {
  const unknown = (reason: string): Judgement => ({ status: 'unknown', reason });
  const [first] = failures;
  if (verdict === 'passed' || !first)
    return { status: 'survived', reason: 'The run passed in spite of the fault.' };
  const stray = failures.find(
    ({ kind, check }) => kind !== 'failed' || !check || !fault.checks.includes(check),
  );
  if (stray) return unknown(stray.check ? `${stray.check} failed instead: ${stray.message}` : stray.message);
  const silent = fault.checks.filter((id) => !failures.some(({ check }) => check === id));
  if (silent.length > 0) return unknown(`${first.check ?? ''} failed, but ${list(silent)} did not.`);
  if (first.stage !== fault.stage)
    return unknown(`The first failure is in the stage ${first.stage ?? ''}: ${first.message}`);
  if (fault.message && !new RegExp(fault.message).test(first.message))
    return unknown(
      `${first.check ?? ''} failed for another reason than ${excerpt(fault.message)}: ${first.message}`,
    );
  return { status: 'caught', reason: first.message };
}
