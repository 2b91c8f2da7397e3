// Reads what each gate needs, and hands it to the pure function that decides.
import { appendFile } from 'node:fs/promises';
import { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { parseJson, readJsonInput } from '../../../drivers/core/json.ts';
import { count } from '../../../drivers/core/text.ts';
import { ciRun } from '../../report/github.ts';
import { Terminal } from '../../report/terminal.ts';
import { findEvidence } from './evidence.ts';
import { instant } from './fields.ts';
import { openProposals } from './issues.ts';
import { mergeGate, teardownGate, type MergeFlags } from './lane-gates.ts';
import { absence, openLedger, toHistory, toRecord, type LaneRun } from './ledger.ts';
import { listCells, listLanes, matrixSchema, type Schedule } from './matrix.ts';
import { findProposals, quarantineSchema, type QuarantineFacts } from './quarantine.ts';
import { report, type GateResult } from './result.ts';
import {
  allGreenGate,
  freshnessGate,
  matrixGate,
  promotionGate,
  quarantineGate,
  type Facts,
} from './verdicts.ts';

/** Each gate has only its own. */
export interface GateFlags extends MergeFlags {
  ledger?: string;
  branch?: string;
  matrix: string;
  quarantine: string;
  schedule: Schedule;
  now?: string;
  allGreen?: boolean;
  openIssues?: boolean;
  run?: string;
  expect?: string;
  json?: boolean;
}

async function readHistory(flags: GateFlags, now: number): Promise<LaneRun[]> {
  const { where, records, torn } = await openLedger(flags);
  for (const line of torn)
    new Terminal(process.stderr).line(['yellow', `${where}: line ${line} is torn, and is left out.`]);
  return toHistory(records, now);
}

async function readQuarantine(flags: GateFlags, now: number): Promise<QuarantineFacts> {
  const { entries } = await readJsonInput(flags.quarantine, quarantineSchema);
  return { entries, history: await readHistory(flags, now), now };
}

async function readFacts(flags: GateFlags, now: number): Promise<Facts> {
  return { matrix: await readJsonInput(flags.matrix, matrixSchema), ...(await readQuarantine(flags, now)) };
}

const expectedSchema = z.array(z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)]));

async function addToLedger(flags: GateFlags, now: number, dir: string): Promise<GateResult> {
  const expected = parseJson(flags.expect ?? '[]', expectedSchema);
  const advice = 'Give a JSON list of lane ids, or what "gate lanes" put out.';
  if (!expected.ok) throw new UsageError(`--expect: ${expected.why}.`, advice);
  const records = (await findEvidence(dir)).map(({ evidence }) => toRecord(evidence));
  const absent = expected.value.filter((id) => !records.some(({ laneId }) => laneId === id));
  const run = ciRun() ?? {
    runId: records[0]?.runId ?? new Date(now).toISOString(),
    event: records[0]?.trigger ?? 'local',
  };
  if (records.length === 0 && flags.expect === undefined)
    throw new UsageError(`There is no evidence.json in ${dir}.`);
  const ledger = await openLedger(flags);
  const added = await ledger.add([...records, ...absent.map((id) => absence(id, run, now))]);
  const rows = added.map((one) => [one.laneId, one.runId, one.startedAt ? one.verdict : 'no evidence']);
  const summary = `${count(added.length, 'result')} added to ${ledger.where}.`;
  return { problems: [], summary, table: [['lane', 'run', 'verdict'], ...rows], data: { added } };
}

const GATES = {
  matrix: async (flags, now) =>
    flags.allGreen
      ? allGreenGate(await readFacts(flags, now))
      : matrixGate({ matrix: await readJsonInput(flags.matrix, matrixSchema), now }),
  async lanes(flags, now) {
    const matrix = await readJsonInput(flags.matrix, matrixSchema);
    const lanes = listLanes(listCells(matrix, now), flags.schedule);
    if (process.env.GITHUB_OUTPUT)
      await appendFile(process.env.GITHUB_OUTPUT, `lanes=${JSON.stringify(lanes)}\n`);
    const summary = `${count(lanes.length, 'lane runs', 'lanes run')} ${flags.schedule}.`;
    // The table shows the cells that give no lane. A red one must not keep the others from running.
    return { ...matrixGate({ matrix, now }), problems: [], summary, data: { lanes } };
  },
  ledger: addToLedger,
  async quarantine(flags, now) {
    const facts = await readQuarantine(flags, now);
    if (flags.openIssues) await openProposals(findProposals(facts), now);
    return quarantineGate(facts);
  },
  freshness: async (flags, now) => freshnessGate(await readFacts(flags, now), flags.run),
  promotion: async (flags, now) => promotionGate({ history: await readHistory(flags, now), now }),
  merge: (flags, _now, dir) => mergeGate(dir, flags),
  teardown: (_flags, _now, dir) => teardownGate(dir),
} satisfies Record<string, (flags: GateFlags, now: number, dir: string) => Promise<GateResult>>;

export type GateName = keyof typeof GATES;

/** `platform-e2e gate ...`. Returns the exit code. */
export async function runGate(name: GateName, flags: GateFlags, dir = ''): Promise<number> {
  const given = flags.now === undefined ? undefined : instant.safeParse(flags.now);
  if (given?.error) throw new UsageError(`--now: ${given.error.issues[0]?.message ?? ''}.`);
  return report(name, await GATES[name](flags, given?.data ?? Date.now(), dir), flags);
}
