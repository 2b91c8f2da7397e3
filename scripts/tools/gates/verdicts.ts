// The gates, as pure functions of what the files hold and the time.
import { count, list } from '../../../drivers/core/text.ts';
import { day, DAY_MS, HOUR_MS } from './fields.ts';
import type { LaneRun } from './ledger.ts';
import { listCells, listLanes, OSES, type Matrix } from './matrix.ts';
import {
  judgeEntries,
  judgeLane,
  findProposals,
  WINDOW,
  type LaneVerdict,
  type QuarantineFacts,
} from './quarantine.ts';
import type { GateResult } from './result.ts';

const FRESH_MS = 24 * HOUR_MS;
const STABLE_DAYS = 14;

export interface Facts extends QuarantineFacts {
  matrix: Matrix;
}

const tabulate = (lanes: LaneVerdict[]): string[][] => [
  ['lane', 'state', 'why'],
  ...lanes.map(({ id, state, why }) => [id, state, why]),
];

export function matrixGate({ matrix, now }: Pick<Facts, 'matrix' | 'now'>): GateResult {
  const cells = listCells(matrix, now);
  const rows = Object.entries(matrix.harnesses).map(([harness, { tier }]) => [
    harness,
    String(tier),
    ...cells.filter((cell) => cell.harness === harness).map(({ label }) => label),
  ]);
  return {
    problems: cells
      .filter(({ gating }) => gating)
      .map(({ harness, os, label }) => `${harness} on ${os} is ${label}.`),
    summary: `${count(listLanes(cells).length, 'lane')}; the all-green exit lacks ${count(cells.filter(({ red }) => red).length, 'cell')}.`,
    table: [
      ['harness', 'tier', ...OSES],
      ...rows,
      ...Object.entries(matrix.exempt).map(([harness, reason]) => [harness, 'exempt', reason, '', '']),
    ],
    data: { cells },
  };
}

/** Every cell is settled, and every lane's newest scheduled run is green without a quarantine. */
export function allGreenGate(facts: Facts): GateResult {
  const [cells, judged] = [listCells(facts.matrix, facts.now), judgeEntries(facts)];
  const newest = (id: string): LaneRun | undefined =>
    facts.history.findLast((run) => run.laneId === id && run.trigger === 'schedule');
  const lanes = listLanes(cells).map(({ id }) => judgeLane(id, newest(id), judged));
  for (const { harness, os, label, red } of cells)
    if (red) lanes.push({ id: `${harness}/${os}`, state: 'red', why: `it is ${label}` });
  const problems = lanes.flatMap(({ id, state, why }) =>
    state === 'green' ? [] : `${id} is ${state}: ${why}.`,
  );
  if (lanes.length === 0) problems.push('The matrix has no lane.');
  const summary = `All ${count(lanes.length, 'lane')} are green.`;
  return { problems, summary, table: tabulate(lanes), data: { lanes } };
}

export function quarantineGate(facts: QuarantineFacts): GateResult {
  const [judged, proposals] = [judgeEntries(facts), findProposals(facts)];
  const table = [['lane', 'issue', 'class', 'state', 'why']];
  for (const { laneId, check, issue, class: cause, status } of judged)
    table.push([laneId + (check ? ` (${check})` : ''), issue, cause, status.state, status.why]);
  for (const { laneId, class: cause, passed } of proposals)
    table.push([laneId, '', cause, 'proposed', `${passed} of its last ${WINDOW} runs passed at once`]);
  return {
    problems: judged
      .filter(({ status }) => !['in force', 'released'].includes(status.state))
      .map(({ laneId, status }) => `The quarantine of ${laneId} hides nothing: ${status.why}.`),
    summary: `${count(judged.length, 'entry', 'entries')}, ${count(proposals.length, 'proposal')}.`,
    table,
    data: { entries: judged.map(({ laneId, check, status }) => ({ laneId, check, ...status })), proposals },
  };
}

/** With `runId` it judges that run, however it was started. */
export function freshnessGate(facts: Facts, runId?: string): GateResult {
  const { matrix, history, now } = facts;
  const ids = listLanes(listCells(matrix, now)).flatMap(({ id, tier }) => (tier === 1 ? [id] : []));
  const newest = history.findLast(
    (run) => ids.includes(run.laneId) && (runId ? run.runId === runId : run.trigger === 'schedule'),
  );
  const judged = judgeEntries(facts);
  const runs = new Map(history.filter((run) => run.runId === newest?.runId).map((run) => [run.laneId, run]));
  const lanes = ids.map((id) => judgeLane(id, runs.get(id), judged));
  const ageMs = now - (newest?.endedAt ?? 0);
  const age = `${Math.floor(ageMs / HOUR_MS)} h ${Math.floor((ageMs % HOUR_MS) / 60_000)} min`;
  const problems = lanes.filter(({ state }) => state === 'red').map(({ id, why }) => `${id} is red: ${why}.`);
  if (ageMs > FRESH_MS) problems.unshift(`The newest Tier-1 run ended ${age} ago, which is more than 24 h.`);
  const missing = `The ledger has no ${runId ? `Tier-1 lane of the run ${runId}` : 'scheduled Tier-1 run'}.`;
  return {
    problems: [...(newest ? problems : [missing]), ...matrixGate(facts).problems],
    summary: `The run ${newest?.runId ?? ''} ended ${age} ago, and none of its ${count(lanes.length, 'lane')} blocks.`,
    table: tabulate(lanes),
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
  const lanes = [...new Set(runs.map(({ laneId }) => laneId))].map((id) => {
    const own = runs.filter(({ laneId }) => laneId === id);
    return { id, days: stableDays(own, now) };
  });
  const problems = lanes
    .filter(({ days }) => days < STABLE_DAYS)
    .map(({ id, days }) => `${id} has had ${days} of ${STABLE_DAYS} stable days.`);
  return {
    problems: lanes.length > 0 ? problems : ['The ledger has no recent run of product-mock.'],
    summary: `${list(lanes.map(({ id }) => id))} can become a required check.`,
    table: [['lane', 'stable days'], ...lanes.map(({ id, days }) => [id, String(days)])],
    data: { lanes },
  };
}
