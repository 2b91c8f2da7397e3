// `platform-e2e explore`: installs the platform once, searches or replays, and reports.
import { randomInt } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { DEFAULT_LANE } from '../../../drivers/config/resolve.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { os } from '../../../drivers/core/os/index.ts';
import { mapStrings } from '../../../drivers/core/text.ts';
import { redact } from '../../../drivers/core/redact.ts';
import { silentTracer } from '../../../drivers/core/tracer.ts';
import type { Kind } from '../../../drivers/explore/case.ts';
import type { Finding } from '../../../drivers/explore/finding.ts';
import { readSavedCase, type SavedCase } from '../../../drivers/explore/saved-case.ts';
import { requireUsable } from '../../../drivers/install/preflight.ts';
import { toInstallRequest } from '../../../drivers/install/request.ts';
import { findAbilities } from '../../../drivers/lane/conversations/abilities.ts';
import type { SavedConversation } from '../../../drivers/lane/conversations/case.ts';
import { readSavedConversation } from '../../../drivers/lane/conversations/saved.ts';
import type { ConversationFinding } from '../../../drivers/lane/conversations/search.ts';
import { readDefectRecord } from '../../../drivers/lane/known-defects/file.ts';
import { concealSecrets } from '../../../drivers/lane/secrets.ts';
import { requireInstallable, sharedInstall } from '../../../drivers/lane/shared-install.ts';
import {
  listLeftOut,
  listUsableConstructs,
  openSubject,
  requirePrograms,
} from '../../../drivers/lane/subject.ts';
import { closeTempRoot } from '../../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { chooseLane, selfCommand, typedFlags, type ConfigFlags } from '../../lane/config-flags.ts';
import { addToJobSummary } from '../../report/github.ts';
import { PAGE_FILE, prepareOutDir } from '../../report/out-dir.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { exploresSessions, runConversation, saveConversation, searchConversations } from './conversations.ts';
import { EXPLORE, judgeFindings } from './known.ts';
import { renderExplorePage } from './page.ts';
import { printResult, toJobSummary } from './print.ts';
import {
  FINDINGS_FOLDER,
  RESULT_FILE,
  saveFinding,
  type ExploreResult,
  type ReportedFinding,
} from './result.ts';
import { NOTHING, runReplay, runSearch, type Explored } from './session.ts';

export interface ExploreFlags extends ConfigFlags {
  seed?: number;
  cases?: number;
  budget?: number;
  only?: Kind;
  sessions?: boolean;
  shard?: { index: number; total: number };
  jobs?: number;
  replay?: string;
  knownDefects?: string;
  adopt?: boolean;
  cache?: string;
  out?: string;
  json?: boolean;
}

/** Returns the exit code. */
export async function runExplore(flags: ExploreFlags): Promise<number> {
  if (flags.shard && flags.seed === undefined)
    throw new UsageError(
      '--shard needs --seed.',
      'Give every shard the same seed, such as the number of the CI run.',
    );
  const absolute = (file?: string): string | undefined => file && path.resolve(file);
  const { config } = await chooseLane(flags, {
    install: { cache: absolute(flags.cache) },
    knownDefects: absolute(flags.knownDefects),
  });
  const programs = (await exploresSessions(config, flags)) ? undefined : requirePrograms(config);
  const read = (file: string): Promise<SavedCase | SavedConversation> =>
    programs
      ? readSavedCase(file, listUsableConstructs(config))
      : readSavedConversation(file, findAbilities(config));
  const saved = flags.replay === undefined ? undefined : await read(flags.replay);
  const record = saved ? undefined : await readDefectRecord(EXPLORE, config, flags.adopt);
  requireInstallable(config);
  concealSecrets(config);
  await requireUsable(toInstallRequest(config));
  // A replay must not move aside the folder that its own case lies in.
  const out = await prepareOutDir(flags.out, [PAGE_FILE, RESULT_FILE, ...(saved ? [] : [FINDINGS_FOLDER])]);
  const seed = flags.seed ?? randomInt(1e9);
  const terminal = Terminal.for(flags);
  terminal.line(
    ['bold', 'platform-e2e'],
    ` explore on ${config.name}, ${saved ? `replaying ${flags.replay ?? ''}` : `seed ${seed}`}`,
  );

  using interrupt = new Interrupt();
  let explored: Explored = NOTHING;
  try {
    await using tempRoot = await openTempRoot();
    const lane = { name: flags.lane, config, tempRoot };
    // This ends the install's processes, and those of a replay.
    let isSearching = false;
    void interrupt.happened.then(() => isSearching || closeTempRoot(tempRoot));
    terminal.status('Installing…');
    const installation = await sharedInstall(lane, silentTracer);
    const limits = { ...flags, seed };
    // A search of sessions has no other way to end a turn that it waits on.
    isSearching = !saved && programs !== undefined;
    if (saved)
      explored = await ('conversation' in saved
        ? runConversation(lane, installation, saved)
        : runReplay(openSubject(lane, installation), saved));
    else
      explored = await (programs
        ? runSearch(openSubject(lane, installation), limits, terminal, interrupt)
        : searchConversations(lane, installation, limits, terminal, interrupt));
  } catch (error) {
    if (!interrupt.signal) throw error;
  }
  if (saved && interrupt.signal) explored = NOTHING;

  const { findings, conversations = [], rows, warnings, problems, ...counts } = explored;
  const judged = record && (await judgeFindings(record, [...findings, ...conversations], flags.adopt));
  const reported: ReportedFinding[] = [];
  const mark = (finding: Finding | ConversationFinding): { known?: true } =>
    judged?.known.has(finding) ? { known: true } : {};
  if (programs)
    for (const finding of findings)
      reported.push({
        ...(await saveFinding(out, finding, { name: config.name, programs })),
        ...mark(finding),
      });
  for (const finding of conversations)
    reported.push({ ...(await saveConversation(out, finding, config.name)), ...mark(finding) });
  const failures = [...interrupt.problems, ...(judged?.stale ?? []), ...(interrupt.signal ? [] : problems)];
  const hasFailed = reported.some(({ known }) => !known) || failures.some(({ kind }) => kind === 'failed');
  const result: ExploreResult = {
    schemaVersion: 1,
    verdict: hasFailed ? 'failed' : failures.length > 0 ? 'blocked' : 'passed',
    platform: config.name,
    seed: saved ? null : seed,
    cases: Object.values(counts.casesByKind).reduce((sum, n) => sum + n, 0),
    ...counts,
    findings: reported,
    leftOut: programs ? listLeftOut(config) : {},
    warnings: [
      ...warnings,
      ...(judged?.added ? [`${judged.added} put on record in ${record?.file ?? ''}.`] : []),
    ],
    failures,
  };
  const replay = (file: string): string =>
    os.commandLine([
      ...selfCommand(),
      'explore',
      ...typedFlags(flags, 'demo', 'config'),
      ...(flags.lane === DEFAULT_LANE ? [] : ['--lane', flags.lane]),
      '--replay',
      file,
    ]);
  const page = path.join(out, PAGE_FILE);
  await writeJson(
    path.join(out, RESULT_FILE),
    mapStrings(result, (text) => redact(text)),
  );
  await writeFile(page, renderExplorePage({ result, findings, rows, replay }));
  await addToJobSummary(toJobSummary(result));
  printResult(terminal, result, replay, page);
  if (flags.json) printJson(result);
  return interrupt.exitCode ?? EXIT_CODES[result.verdict];
}
