import { isDeepStrictEqual } from 'node:util';
import { count, printable } from '../../core/text.ts';
import type { Golden } from './golden.ts';

const [CONTEXT, MOST_LINES] = [2, 60];

/** Cuts a diff of whole files down to its changes, with a few lines and their event's type around each. */
export function trimDiff(diff: string): string {
  const lines = printable(diff)
    .split('\n')
    .filter((line) => line.trim() && !/^(- Expected|\+ Received)/.test(line));
  const shown = new Set<number>();
  let heading = 0;
  lines.forEach((line, index) => {
    if (/^[ +-] ( +(- )+type: |\w)/.test(line)) heading = index;
    if (!/^[+-]/.test(line)) return;
    shown.add(heading);
    for (let near = index - CONTEXT; near <= index + CONTEXT; near++) shown.add(near);
  });
  const kept = lines.flatMap((line, index) =>
    shown.has(index) ? line : shown.has(index - 1) ? '  ...' : [],
  );
  const more =
    kept.length > MOST_LINES ? [`and ${count(kept.length - MOST_LINES, 'more line')}, in the report`] : [];
  return ['- the golden, + this run', ...kept.slice(0, MOST_LINES), ...more].join('\n');
}

function firstIndex(a: readonly unknown[], b: readonly unknown[]): number {
  return (
    [...(a.length > b.length ? a : b).keys()].find((index) => !isDeepStrictEqual(a[index], b[index])) ?? -1
  );
}

/** Names the earliest part in which two goldens differ. A line of a diff does not say which event it is in. */
export function firstDifference(expected: Golden, seen: Golden): string {
  const event = firstIndex(expected.journal, seen.journal);
  if (event >= 0) {
    const [wanted = 'nothing', got = 'nothing'] = [expected.journal[event]?.type, seen.journal[event]?.type];
    return `event ${event + 1} (${wanted === got ? got : `${got} in place of ${wanted}`})`;
  }
  const turn = firstIndex(expected.agent, seen.agent);
  if (turn >= 0) return `the agent's turn ${turn + 1}`;
  return expected.state === seen.state ? 'its output' : 'its state';
}
