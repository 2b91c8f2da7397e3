// The gates, as pure functions of what the files hold and the time.
import { count, list } from '../../../drivers/core/text.ts';
import { day, DAY_MS, HOUR_MS } from './fields.ts';
import type { LaneRun } from './history.ts';
import { cellsOf, lanesOf, OSES, type Matrix } from './matrix.ts';
import { judgeEntries, judgeLane, proposalsFor, WINDOW, type Entry } from './quarantine.ts';
import type { GateResult } from './result.ts';

const FRESH_MS = 24 * HOUR_MS;
const STABLE_DAYS = 14;

export interface Facts {
  matrix: Matrix;
  entries: readonly Entry[];
  history: readonly LaneRun[];
  now: number;
}

export function matrixGate({ matrix, now }: Pick<Facts, 'matrix' | 'now'>): GateResult {
  const cells = cellsOf(matrix, now);
  const rows = Object.entries(matrix.harnesses).map(([harness, { tier }]) => [
    harness,
    String(tier),
    ...cells.filter((cell) => cell.harness === harness).map(({ label }) => label),
  ]);
  return {
    problems: cells
      .filter(({ gating }) => gating)
      .map(({ harness, os, label }) => `${harness} on ${os} is ${label}.`),
    summary: `${count(lanesOf(cells).length, 'lane')}; the all-green exit lacks ${count(cells.filter(({ red }) => red).length, 'cell')}.`,
    table: [
      ['harness', 'tier', ...OSES],
      ...rows,
      ...Object.entries(matrix.exempt).map(([harness, reason]) => [harness, 'exempt', reason, '', '']),
    ],
    data: { cells },
  };
}

/** Every cell is settled, and every lane's newest scheduled run is green without a quarantine. */
export function allGreenGate({ matrix, entries, history, now }: Facts): GateResult {
  const [cells, judged] = [cellsOf(matrix, now), judgeEntries(entries, history, now)];
  const rows = [
    ...lanesOf(cells).map(({ id }) => ({
      id,
      ...judgeLane(
        id,
        history.findLast((run) => run.laneId === id && run.trigger === 'schedule'),
        judged,
      ),
    })),
    ...cells
      .filter(({ red }) => red)
      .map(({ harness, os, label }) => ({ id: `${harness}/${os}`, state: 'red', why: `it is ${label}` })),
  ];
  return {
    problems: rows.length
      ? rows
          .filter(({ state }) => state !== 'green')
          .map(({ id, state, why }) => `${id} is ${state}: ${why}.`)
      : ['The matrix has no lane.'],
    summary: `All ${count(rows.length, 'lane')} are green.`,
    table: [['lane', 'state', 'why'], ...rows.map(({ id, state, why }) => [id, state, why])],
    data: { lanes: rows },
  };
}

export function quarantineGate({ entries, history, now }: Omit<Facts, 'matrix'>): GateResult {
  const judged = judgeEntries(entries, history, now);
  const proposals = proposalsFor(history, judged);
  return {
    problems: judged
      .filter(({ standing }) => !['in force', 'released'].includes(standing.state))
      .map(({ laneId, standing }) => `The quarantine of ${laneId} hides nothing: ${standing.why}.`),
    summary: `${count(judged.length, 'entry', 'entries')}, ${count(proposals.length, 'proposal')}.`,
    table: [
      ['lane', 'issue', 'class', 'state', 'why'],
      ...judged.map(({ laneId, check, issue, class: cause, standing }) => [
        laneId + (check ? ` (${check})` : ''),
        issue,
        cause,
        standing.state,
        standing.why,
      ]),
      ...proposals.map(({ laneId, class: cause, passed }) => [
        laneId,
        '',
        cause,
        'proposed',
        `${passed} of its last ${WINDOW} runs passed at once`,
      ]),
    ],
    data: {
      entries: judged.map(({ laneId, check, standing }) => ({ laneId, check, ...standing })),
      proposals,
    },
  };
}

/** With `runId` it judges that run, however it was started. */
export function freshnessGate({ matrix, entries, history, now }: Facts, runId?: string): GateResult {
  const ids = lanesOf(cellsOf(matrix, now)).flatMap(({ id, tier }) => (tier === 1 ? [id] : []));
  const newest = history.findLast(
    (run) => ids.includes(run.laneId) && (runId ? run.runId === runId : run.trigger === 'schedule'),
  );
  const judged = judgeEntries(entries, history, now);
  const lanes = ids.map((id) => ({
    id,
    ...judgeLane(
      id,
      history.find((run) => run.laneId === id && run.runId === newest?.runId),
      judged,
    ),
  }));
  const ageMs = now - (newest?.endedAt ?? 0);
  const age = `${Math.floor(ageMs / HOUR_MS)} h ${Math.floor((ageMs % HOUR_MS) / 60_000)} min`;
  const problems = newest
    ? [
        ...(ageMs > FRESH_MS ? [`The newest Tier-1 run ended ${age} ago, which is more than 24 h.`] : []),
        ...lanes.filter(({ state }) => state === 'red').map(({ id, why }) => `${id} is red: ${why}.`),
      ]
    : [`The ledger has no ${runId ? `Tier-1 lane of the run ${runId}` : 'scheduled Tier-1 run'}.`];
  return {
    problems: [...problems, ...matrixGate({ matrix, now }).problems],
    summary: `The run ${newest?.runId ?? ''} ended ${age} ago, and none of its ${count(lanes.length, 'lane')} blocks.`,
    table: [['lane', 'state', 'why'], ...lanes.map(({ id, state, why }) => [id, state, why])],
    data: { runId: newest?.runId, lanes },
  };
}

/** Days in a row, in UTC, on which every run passed at once. Today counts once it has a run. */
function stableDays(runs: readonly LaneRun[], now: number): number {
  const on = (at: number): LaneRun[] => runs.filter(({ endedAt }) => day(endedAt) === day(at));
  const last = on(now).length > 0 ? now : now - DAY_MS;
  let days = 0;
  while (on(last - days * DAY_MS).length > 0 && on(last - days * DAY_MS).every(({ clean }) => clean)) days++;
  return days;
}

/** A pull request's own mistakes say nothing of the lane, so only runs on a schedule or a push count. */
export function promotionGate({ history, now }: Pick<Facts, 'history' | 'now'>): GateResult {
  const runs = history.filter(
    ({ laneId, trigger, endedAt }) =>
      /^product-mock(\/|$)/.test(laneId) &&
      ['schedule', 'push'].includes(trigger) &&
      endedAt > now - 2 * STABLE_DAYS * DAY_MS,
  );
  const lanes = [...new Set(runs.map(({ laneId }) => laneId))].map((id) => ({
    id,
    days: stableDays(
      runs.filter(({ laneId }) => laneId === id),
      now,
    ),
  }));
  return {
    problems: lanes.length
      ? lanes
          .filter(({ days }) => days < STABLE_DAYS)
          .map(({ id, days }) => `${id} has had ${days} of ${STABLE_DAYS} stable days.`)
      : ['The ledger has no recent run of product-mock.'],
    summary: `${list(lanes.map(({ id }) => id))} can become a required check.`,
    table: [['lane', 'stable days'], ...lanes.map(({ id, days }) => [id, String(days)])],
    data: { lanes },
  };
}
