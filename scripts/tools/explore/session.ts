// Runs a search against the clock, or one saved case.
import type { Problem } from '../../../drivers/core/errors.ts';
import { count } from '../../../drivers/core/text.ts';
import { classify, KINDS, type Kind } from '../../../drivers/explore/case.ts';
import type { CrashRow } from '../../../drivers/explore/crash-map.ts';
import { describeFailure, toFinding, type Finding } from '../../../drivers/explore/finding.ts';
import { replayCase } from '../../../drivers/explore/replay.ts';
import type { SavedCase } from '../../../drivers/explore/saved-case.ts';
import { Search, type SearchOptions } from '../../../drivers/explore/search.ts';
import type { Subject } from '../../../drivers/explore/subject.ts';
import { Worker } from '../../../drivers/explore/worker.ts';
import type { ConversationFinding } from '../../../drivers/lane/conversations/search.ts';
import type { Interrupt } from '../../interrupt.ts';
import type { Terminal } from '../../report/terminal.ts';
import { describeCases } from './print.ts';
import { describeDismissed, type ExploreResult } from './result.ts';

export const BUDGET_SECONDS = 100;
/** After the budget, what has failed may be shrunk for this long, beside two waits for a command that hangs. */
const SHRINKING_MS = 30_000;
const PROGRESS_LINE_MS = 20_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Explored extends Pick<
  ExploreResult,
  'casesByKind' | 'crashPoints' | 'warnings' | 'sessions'
> {
  findings: Finding[];
  conversations?: ConversationFinding[];
  rows: CrashRow[];
  /** Why it has not passed, even without a finding. */
  problems: Problem[];
}

export const NOTHING: Explored = {
  casesByKind: { programs: 0 },
  crashPoints: { found: 0, tried: 0 },
  warnings: [],
  findings: [],
  rows: [],
  problems: [],
};

export const after = (ms: number): AbortSignal => AbortSignal.timeout(Math.min(ms, LONGEST_TIMER_MS));

export interface Limits extends Pick<SearchOptions, 'seed' | 'cases' | 'shard'> {
  budget?: number;
  only?: Kind;
  jobs?: number;
}

function listWarnings({ crashMap, inconclusive, dismissed }: Search): string[] {
  return [
    crashMap.isBlind &&
      "The platform's writes could not be seen, so its commands were killed at seeded moments instead.",
    inconclusive > 0 &&
      `${count(inconclusive, 'case was', 'cases were')} given up: a command was late, and the machine was too busy to tell why.`,
    dismissed > 0 && describeDismissed(dismissed),
  ].filter((warning) => warning !== false);
}

/** A kind that tried nothing has shown nothing. */
function listProblems(search: Search, kinds: readonly Kind[]): Problem[] {
  const isEmpty = (kind: Kind): boolean =>
    (kind === 'crashes' ? search.crashMap.tried : search.cases[kind]) === 0;
  return kinds
    .filter((kind) => isEmpty(kind) && search.isAskedFor(kind))
    .map((kind) => ({
      kind: 'blocked',
      message: `No ${kind} were tried. ${search.obstacles[kind] ?? 'The search ended first.'}`,
      fix: search.obstacles[kind] ? undefined : 'Raise --budget or --cases.',
    }));
}

export async function runSearch(
  subject: Subject,
  limits: Limits,
  terminal: Terminal,
  interrupt: Interrupt,
): Promise<Explored> {
  const { seed, cases, shard, only, jobs: cores, budget = BUDGET_SECONDS } = limits;
  const kinds = only ? [only] : KINDS;
  const started = performance.now();
  let [found, printed] = [0, started];
  const tally = (): Pick<Explored, 'casesByKind' | 'crashPoints'> => ({
    casesByKind: Object.fromEntries(kinds.map((kind) => [kind, search.cases[kind]])),
    crashPoints: { found: search.crashMap.found, tried: search.crashMap.tried },
  });
  const search: Search = new Search(subject, {
    ...{ seed, kinds, cases, shard, cores },
    onFinding(finding) {
      found++;
      terminal.line(['red', '  ✗ '], describeFailure(finding));
    },
    onCase() {
      const now = performance.now();
      const progress = `  ${Math.round((now - started) / 1000)} s: ${describeCases(tally())} ${found} found.`;
      if (terminal.hasStatus) terminal.status(progress);
      else if (now - printed >= PROGRESS_LINE_MS) {
        terminal.line(['dim', progress]);
        printed = now;
      }
    },
  });
  if (cases === undefined) {
    after(budget * 1000).addEventListener('abort', () => search.windDown());
    after(budget * 1000 + SHRINKING_MS + 2 * subject.commandMs).addEventListener('abort', () =>
      search.stop(),
    );
  }
  void interrupt.happened.then(() => search.stop());
  const findings = await search.run();
  const problems = listProblems(search, kinds);
  if (problems.length === 0 && Object.values(search.cases).every((n) => n === 0))
    problems.push({ kind: 'blocked', message: 'This shard has no case.', fix: 'Raise --cases.' });
  return { ...tally(), findings, rows: search.crashMap.rows, warnings: listWarnings(search), problems };
}

export async function runReplay(subject: Subject, saved: SavedCase): Promise<Explored> {
  const { failure, doubt, hits } = await replayCase(
    new Worker(subject, await subject.createSandbox()),
    saved,
  );
  const points = saved.case.disturbance?.crash ? hits : 0;
  return {
    ...NOTHING,
    casesByKind: { [classify(saved.case)]: 1 },
    crashPoints: { found: points, tried: points },
    findings: failure ? [{ ...toFinding(failure), cases: 1 }] : [],
    problems: doubt && !failure ? [{ kind: 'blocked', message: doubt }] : [],
  };
}
