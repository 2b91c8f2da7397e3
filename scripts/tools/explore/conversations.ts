// `explore` on a platform's sessions: a search or a replay, and the files of its findings.
import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { whyLacking } from '../../../drivers/config/needs.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { whyNoSessions } from '../../../drivers/config/sessions.ts';
import { Blocked, runAll, UsageError, type Problem } from '../../../drivers/core/errors.ts';
import { sha256 } from '../../../drivers/core/files.ts';
import { readJsonInput, writeJson } from '../../../drivers/core/json.ts';
import type { Installation } from '../../../drivers/install/installation.ts';
import { findAbilities, whyNoConversations } from '../../../drivers/lane/conversations/abilities.ts';
import { describeConversation, type SavedConversation } from '../../../drivers/lane/conversations/case.ts';
import { describeBreach, Host } from '../../../drivers/lane/conversations/hold.ts';
import { replayConversation } from '../../../drivers/lane/conversations/saved.ts';
import { ConversationSearch, type ConversationFinding } from '../../../drivers/lane/conversations/search.ts';
import type { Lane } from '../../../drivers/lane/shared-install.ts';
import type { Interrupt } from '../../interrupt.ts';
import type { Terminal } from '../../report/terminal.ts';
import { describeCases } from './print.ts';
import { describeDismissed, FINDINGS_FOLDER, toBugReport, type ReportedFinding } from './result.ts';
import { after, BUDGET_SECONDS, NOTHING, type Explored, type Limits } from './session.ts';

/** Each attempt starts the platform's servers, so shrinking is slower than for programs. */
const SHRINKING_MS = 120_000;

/** Whether the sessions are what is explored. A saved case says so itself. */
export async function exploresSessions(
  config: LaneConfig,
  flags: { sessions?: boolean; replay?: string; only?: string },
): Promise<boolean> {
  const chosen =
    flags.replay === undefined
      ? (flags.sessions ??
        (config.kind !== 'cluster' && !whyNoSessions(config) && whyLacking(config, 'runs') !== undefined))
      : 'conversation' in (await readJsonInput(flags.replay, z.looseObject({})));
  if (!chosen) return false;
  const obstacle = whyNoConversations(config);
  if (obstacle)
    throw new Blocked(
      `The sessions of ${config.name} cannot be explored: ${obstacle}.`,
      'docs/sessions.md shows what a driver needs.',
    );
  if (flags.only === 'races')
    throw new UsageError('--only races: sessions have no races.', 'Use programs or crashes.');
  return true;
}

export async function searchConversations(
  lane: Lane,
  installation: Installation,
  limits: Limits,
  terminal: Terminal,
  interrupt: Interrupt,
): Promise<Explored> {
  const { seed, cases, shard, only, jobs = availableParallelism(), budget = BUDGET_SECONDS } = limits;
  const interrupted = new AbortController();
  void interrupt.happened.then(() => interrupted.abort());
  const [windDown, stop] = [0, SHRINKING_MS].map((moreMs) => {
    const ended = new AbortController();
    for (const signal of [
      interrupted.signal,
      ...(cases === undefined ? [after(budget * 1000 + moreMs)] : []),
    ])
      signal.addEventListener('abort', () => ended.abort());
    return ended.signal;
  }) as [AbortSignal, AbortSignal];
  const tally = (): Pick<Explored, 'casesByKind' | 'crashPoints' | 'sessions'> => ({
    sessions: true,
    casesByKind: {
      programs: search.tried.plain,
      ...(only !== 'programs' && { crashes: search.tried.kills }),
    },
    crashPoints: { found: search.points, tried: search.tried.kills },
  });
  const search: ConversationSearch = new ConversationSearch({
    ...{ seed, cases, shard, windDown, stop, can: findAbilities(lane.config) },
    ...{ plain: only !== 'crashes', kills: only !== 'programs' },
    onFinding: ({ conversation, breach }) =>
      terminal.line(['red', '  ✗ '], describeBreach(conversation, breach)),
    onCase: () =>
      terminal.hasStatus && terminal.status(`  ${describeCases(tally())} ${search.findings.length} found.`),
  });
  const work = async (): Promise<void> => {
    await using host = new Host(lane, installation);
    await search.work((conversation) => host.hold(conversation));
  };
  const workers = Array.from({ length: jobs }, work);
  await Promise.allSettled(workers);
  await runAll(...workers.map((worker) => () => worker));

  const isEmpty = search.tried.plain === 0 || (only !== 'programs' && search.tried.kills === 0);
  const problem: Problem = {
    kind: 'blocked',
    message: `No ${search.tried.plain ? 'crashes' : 'conversations'} were tried.`,
    fix: 'Raise --budget or --cases.',
  };
  return {
    ...NOTHING,
    ...tally(),
    conversations: search.findings,
    warnings: search.dismissed ? [describeDismissed(search.dismissed)] : [],
    problems: isEmpty ? [problem] : [],
  };
}

export async function runConversation(
  lane: Lane,
  installation: Installation,
  saved: SavedConversation,
): Promise<Explored> {
  const { conversation } = saved;
  const breach = await replayConversation(lane, installation, saved);
  const points = conversation.kill ? 1 : 0;
  return {
    ...NOTHING,
    sessions: true,
    casesByKind: { [points ? 'crashes' : 'programs']: 1 },
    crashPoints: { found: points, tried: points },
    conversations: breach ? [{ conversation, breach, cases: 1, showed: [1, 1] }] : [],
  };
}

export async function saveConversation(
  out: string,
  finding: ConversationFinding,
  platform: string,
): Promise<ReportedFinding> {
  const {
    conversation,
    breach,
    cases,
    showed: [times, runs],
    isUnshrunk,
  } = finding;
  const [{ invariant, expected, seen }, message] = [breach, describeBreach(conversation, breach)];
  const kind = conversation.kill ? 'crashes' : 'programs';
  const base = path.join(
    out,
    FINDINGS_FOLDER,
    `${kind}-${invariant}-${sha256(JSON.stringify(conversation)).slice(0, 6)}`,
  );
  const reported: ReportedFinding = {
    ...{ kind, invariant, message, expected, seen, cases },
    tasks: conversation.turns.length + conversation.turns.filter(({ asks }) => asks).length,
    repro: `${base}.json`,
    source: describeConversation(conversation),
    commands: '',
    ...(times < runs && { showed: { times, runs } }),
    ...(isUnshrunk && { unshrunk: true }),
  };
  const saved: SavedConversation = {
    schemaVersion: 1,
    invariant,
    message,
    ...(times < runs && { intermittent: true }),
    conversation,
  };
  await mkdir(path.dirname(base), { recursive: true });
  await writeJson(reported.repro, saved);
  await writeFile(`${base}.md`, toBugReport(reported, platform));
  return reported;
}
