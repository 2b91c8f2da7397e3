// A record may only grow. No checksum shows a platform that rewrites its own past, but two readings do.
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../core/errors.ts';
import { hasEnded, type RunRecord } from '../../platforms/record.ts';
import { showDifference } from './difference.ts';

type Change = Pick<Problem, 'message' | 'expected' | 'seen'>;

function findChange<T>(what: string, before: T[], findLater: (item: T) => T | undefined): Change | undefined {
  const item = before.find((one) => !isDeepStrictEqual(one, findLater(one)));
  if (!item) return undefined;
  const later = findLater(item);
  return {
    message: `${what} that was already recorded ${later ? 'has changed' : 'is gone'}.`,
    ...showDifference(item, later),
  };
}

/** The first thing that `after` takes back of what `before` held: an event or a task's result. */
export function findRewrite(before: RunRecord, after: RunRecord): Change | undefined {
  const events = new Map(after.events?.map((event) => [event.seq, event]));
  const results = ({ tasks = [] }: RunRecord): { id: string; value: unknown }[] =>
    tasks.filter(({ status }) => status === 'resolved').map(({ id, value }) => ({ id, value }));
  const later = new Map(results(after).map((result) => [result.id, result]));
  return (
    findChange('An event', before.events ?? [], ({ seq }) => events.get(seq)) ??
    findChange('A result', results(before), ({ id }) => later.get(id))
  );
}

/** The same across an upgrade, after which a run that had ended must not have gone on either. */
export function findUpgradeChange(before: RunRecord, after: RunRecord): Change | undefined {
  const ending = hasEnded(before.state) ? (['state', 'output', 'failure', 'tasks', 'outline'] as const) : [];
  const part = (['inputs', ...ending] as const).find((key) => !isDeepStrictEqual(before[key], after[key]));
  const rewrite = findRewrite(before, after);
  if (!part || rewrite) return rewrite;
  return {
    message: `A run that was ${before.state} now differs in its ${part === 'outline' ? 'events' : part}.`,
    ...showDifference(before[part], after[part]),
  };
}
