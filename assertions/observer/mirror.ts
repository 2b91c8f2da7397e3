import type { Journal } from '../../drivers/journal/read.ts';
import type { RunView } from './view.ts';

/** Where a run's page and its journal disagree, each as a clause. */
export function disagreements(
  view: RunView,
  journal: Pick<Journal, 'events' | 'effects' | 'state'>,
): string[] {
  const found: string[] = [];
  const compare = (what: string, expected: string | undefined, seen: string | undefined): void => {
    if (expected === seen) return;
    if (seen === undefined) found.push(`${what} (${expected ?? ''}) is not on the page`);
    else found.push(`${what} is ${seen} on the page but ${expected ?? 'absent'} in the journal`);
  };
  const compareAll = <Key>(
    name: (key: Key) => string,
    expected: Map<Key, string>,
    seen: Map<Key, string>,
  ): void => {
    for (const key of new Set([...expected.keys(), ...seen.keys()]))
      compare(name(key), expected.get(key), seen.get(key));
  };

  const types = (events: RunView['events']): Map<number, string> =>
    new Map(events.map(({ seq, type }) => [seq, type]));
  compareAll((seq) => `event ${seq}`, types(journal.events), types(view.events));
  const order = view.events.map(({ seq }) => seq);
  if (order.some((seq, index) => index > 0 && seq >= (order[index - 1] ?? 0))) {
    found.push(`the events stand in the order ${order.join(', ')}, not once each and newest first`);
  }

  compare('the status', journal.state === 'created' ? 'pending' : journal.state, view.status);
  compare(
    'the outcome',
    ['completed', 'failed'].includes(journal.state) ? journal.state : undefined,
    view.outcome,
  );
  const statuses = (steps: RunView['steps']): Map<string, string> =>
    new Map(steps.map(({ effectId, status }) => [effectId, status]));
  compareAll((id) => `step ${id}`, statuses(journal.effects), statuses(view.steps));
  return found;
}
