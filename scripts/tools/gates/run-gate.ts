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
import { historyOf, type LaneRun } from './history.ts';
import { openProposals } from './issues.ts';
import { mergeGate, teardownGate, type MergeFlags } from './lane-gates.ts';
import { openLedger, type LedgerFlags } from './ledger-store.ts';
import { absence, additionTo, parseLedger, recordOf } from './ledger.ts';
import { cellsOf, lanesOf, matrixSchema, type Schedule } from './matrix.ts';
import { judgeEntries, proposalsFor, quarantineSchema, type Entry } from './quarantine.ts';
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
export interface GateFlags extends LedgerFlags, MergeFlags {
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
  const { text, where } = await openLedger(flags);
  const { records, torn } = parseLedger(text, where);
  for (const line of torn)
    new Terminal(process.stderr).line(['yellow', `${where}: line ${line} is torn, and is left out.`]);
  return historyOf(records, now);
}

async function readEntries({ quarantine }: GateFlags): Promise<Entry[]> {
  return (await readJsonInput(quarantine, quarantineSchema)).entries;
}

async function readFacts(flags: GateFlags, now: number): Promise<Facts> {
  return {
    matrix: await readJsonInput(flags.matrix, matrixSchema),
    entries: await readEntries(flags),
    history: await readHistory(flags, now),
    now,
  };
}

function expectedLanes(expect = '[]'): string[] {
  const lanes = parseJson(
    expect,
    z.array(z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)])),
  );
  if (!lanes.ok)
    throw new UsageError(
      `--expect: ${lanes.why}.`,
      'Give a JSON list of lane ids, or what "gate lanes" put out.',
    );
  return lanes.value;
}

async function addToLedger(flags: GateFlags, now: number, dir: string): Promise<GateResult> {
  const records = (await findEvidence(dir)).map(({ evidence }) => recordOf(evidence));
  const absent = expectedLanes(flags.expect).filter((id) => !records.some(({ laneId }) => laneId === id));
  const run = ciRun() ?? {
    runId: records[0]?.runId ?? new Date(now).toISOString(),
    event: records[0]?.trigger ?? 'local',
  };
  if (records.length === 0 && flags.expect === undefined)
    throw new UsageError(`There is no evidence.json in ${dir}.`);
  const store = await openLedger(flags);
  const { text, added } = additionTo(store.text, parseLedger(store.text, store.where), [
    ...records,
    ...absent.map((id) => absence(id, run, now)),
  ]);
  if (text) await store.append(text);
  return {
    problems: [],
    summary: `${count(added.length, 'result')} added to ${store.where}.`,
    table: [
      ['lane', 'run', 'verdict'],
      ...added.map(({ laneId, runId, verdict, startedAt }) => [
        laneId,
        runId,
        startedAt ? verdict : 'no evidence',
      ]),
    ],
    data: { added },
  };
}

const GATES = {
  matrix: async (flags, now) =>
    flags.allGreen
      ? allGreenGate(await readFacts(flags, now))
      : matrixGate({ matrix: await readJsonInput(flags.matrix, matrixSchema), now }),
  async lanes(flags, now) {
    const matrix = await readJsonInput(flags.matrix, matrixSchema);
    const lanes = lanesOf(cellsOf(matrix, now), flags.schedule);
    if (process.env.GITHUB_OUTPUT)
      await appendFile(process.env.GITHUB_OUTPUT, `lanes=${JSON.stringify(lanes)}\n`);
    // The table shows the cells that give no lane. A red one must not keep the others from running.
    return {
      ...matrixGate({ matrix, now }),
      problems: [],
      summary: `${count(lanes.length, 'lane')} run ${flags.schedule}.`,
      data: { lanes },
    };
  },
  ledger: addToLedger,
  async quarantine(flags, now) {
    const [entries, history] = [await readEntries(flags), await readHistory(flags, now)];
    if (flags.openIssues)
      await openProposals(proposalsFor(history, judgeEntries(entries, history, now)), now);
    return quarantineGate({ entries, history, now });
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
