import { availableParallelism } from 'node:os';
import path from 'node:path';
import type { Verdict } from '../../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../../drivers/lane/shared-install.ts';
import {
  describeProblem,
  ProblemError,
  toProblem,
  UsageError,
  type Problem,
} from '../../../drivers/core/errors.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { count, duration, list } from '../../../drivers/core/text.ts';
import { closeTempRoot } from '../../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { laneBrowser } from '../../lane/runner.ts';
import type { ConfigFlags } from '../../lane/config-flags.ts';
import { prepareOutDir, PROOF_FILE } from '../../report/out-dir.ts';
import { planRun } from '../../lane/plan.ts';
import { shortPath, STYLES } from '../../report/summary.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { playwrightCli } from '../../playwright.ts';
import { runControls, unjudged, type Baseline, type Control, type Schedule } from './controls.ts';
import { installOriginal } from './original.ts';
import type { SharedRun } from './playwright/shared-run.ts';
import { selectFaults, type Selection } from './selection.ts';

/** Many controls end by waiting out a timeout, which takes little CPU. */
const JOBS_PER_CORE = 2;
const MOST_JOBS = 8;
const ID_WIDTH = 26;

export interface ProveFlags extends ConfigFlags {
  faults?: string[];
  only?: string[];
  list?: boolean;
  jobs?: number;
  cache?: string;
  out?: string;
  json?: boolean;
}

interface Proof extends Pick<Selection, 'notApplicable'> {
  schemaVersion: 1;
  verdict: Verdict;
  platform: string;
  durationMs: number;
  baselines: Baseline[];
  controls: Control[];
  /** Absent when that could not be checked. */
  originalUntouched?: boolean;
  /** Problems that belong to no control. */
  failures: Problem[];
}

type Outcome = Pick<Proof, 'controls' | 'originalUntouched' | 'failures'>;

function printNotApplicable(terminal: Terminal, { notApplicable }: Pick<Selection, 'notApplicable'>): void {
  for (const { id, reason } of notApplicable) terminal.line(['dim', `  ${id} does not apply: ${reason}`]);
}

function printFaults(terminal: Terminal, selection: Selection): void {
  for (const { id, stage, description = '' } of selection.faults)
    terminal.line(`${stage.padEnd(9)} `, ['bold', id.padEnd(ID_WIDTH)], ` ${description}`);
  printNotApplicable(terminal, selection);
}

function printBaseline(terminal: Terminal, { name, verdict, reason, known }: Baseline): void {
  const onRecord = known ? `, with ${count(known, 'known failure')}` : '';
  if (verdict === 'passed') terminal.line(['green', '  ✓ '], `baseline  ${name}`, ['yellow', onRecord]);
  else terminal.line(['red', `  ✗ baseline  ${name}: ${reason ?? verdict}`]);
}

function printControl(terminal: Terminal, { id, stage, status, checks, reason, durationMs }: Control): void {
  const name = `${stage.padEnd(9)} ${id.padEnd(ID_WIDTH)}`;
  if (status === 'caught')
    terminal.line(['green', '  ✓ '], `${name} caught by ${checks.join(', ')}`, [
      'dim',
      ` (${duration(durationMs)})`,
    ]);
  else
    terminal.line([
      status === 'survived' ? 'red' : 'yellow',
      `  ${status === 'survived' ? '✗' : '?'} ${name} ${status}: ${reason}`,
    ]);
}

function printProof(terminal: Terminal, proof: Proof, file: string): void {
  const { verdict, controls, failures, originalUntouched } = proof;
  printNotApplicable(terminal, proof);
  for (const failure of failures) terminal.line(`\n${describeProblem(failure)}`);
  const having = (wanted: Control['status']): number =>
    controls.filter(({ status }) => status === wanted).length;
  const others = (['survived', 'unknown'] as const)
    .filter(having)
    .map((status) => `, ${having(status)} ${status}`);
  terminal.line();
  terminal.line(
    [STYLES[verdict], verdict.toUpperCase()],
    ` ${having('caught')} of ${count(controls.length, 'fault')} caught${others.join('')}, in ${duration(proof.durationMs)}`,
    originalUntouched ? '; the original is untouched' : '',
  );
  terminal.line(['dim', `proof: ${shortPath(file)}`]);
}

async function tryFaults(
  run: Omit<SharedRun, 'browser'>,
  { faults }: Selection,
  schedule: Schedule,
): Promise<Outcome> {
  const { plan, interrupt } = run;
  let controls = faults.map((fault) => unjudged(fault, 'There is no green baseline.'));
  try {
    requireInstallable(plan.config);
    // Without Playwright, this blocks before the install.
    playwrightCli();
    const browser = await laneBrowser(plan.config);
    await using tempRoot = await openTempRoot();
    void interrupt.happened.then(() => closeTempRoot(tempRoot));
    const original = await installOriginal(tempRoot, plan.config);
    controls = await runControls({ ...run, original, browser }, faults, schedule);
    const changes = await original.changes();
    const changed: Problem = {
      kind: 'failed',
      message: `The original has changed meanwhile: ${list(changes, ', ', 3)}.`,
    };
    return { controls, originalUntouched: changes.length === 0, failures: changes.length ? [changed] : [] };
  } catch (error) {
    if (interrupt.signal) return { controls, failures: [] };
    if (!(error instanceof ProblemError)) throw error;
    return { controls, failures: [toProblem(error)] };
  }
}

/** `platform-e2e prove`. Returns the exit code. */
export async function runProve(flags: ProveFlags): Promise<number> {
  // Only a fault that asks for it is run as an upgrade.
  const plan = await planRun({ ...flags, upgradeFrom: null }, []);
  if (plan.config.kind === 'cluster' || plan.config.agent.harness)
    throw new UsageError(
      `prove breaks copies of an install with the mock agent, which the lane "${plan.lane}" does not have.`,
    );
  const selection = await selectFaults(plan.config, flags);
  const terminal = Terminal.for(flags);
  if (flags.list) {
    if (flags.json) printJson({ schemaVersion: 1, ...selection });
    else printFaults(terminal, selection);
    return EXIT_CODES.passed;
  }
  using interrupt = new Interrupt();
  const out = await prepareOutDir(flags.out);
  terminal.line(['bold', 'platform-e2e'], ` prove on ${plan.config.name}\n`);
  const baselines: Baseline[] = [];
  const jobs = flags.jobs ?? Math.min(JOBS_PER_CORE * availableParallelism(), MOST_JOBS);
  const outcome = await tryFaults({ plan, interrupt, jobs }, selection, {
    out: path.join(out, 'controls'),
    onBaseline(baseline) {
      baselines.push(baseline);
      printBaseline(terminal, baseline);
    },
    onControl: (control) => printControl(terminal, control),
    onMasked: (id, reason) => selection.notApplicable.push({ id, reason }),
  });

  const { controls, originalUntouched } = outcome;
  const failures = [...interrupt.problems, ...outcome.failures];
  if (controls.length === 0)
    failures.push({ kind: 'failed', message: 'Known defects mask every control, so nothing is proven.' });
  const passed = failures.length === 0 && controls.every(({ status }) => status === 'caught');
  const proof: Proof = {
    schemaVersion: 1,
    verdict: passed ? 'passed' : failures[0]?.kind === 'blocked' ? 'blocked' : 'failed',
    platform: plan.config.name,
    durationMs: Math.round(performance.now()),
    baselines,
    controls,
    notApplicable: selection.notApplicable,
    originalUntouched,
    failures,
  };
  await writeJson(path.join(out, PROOF_FILE), proof);
  printProof(terminal, proof, path.join(out, PROOF_FILE));
  if (flags.json) printJson(proof);
  return interrupt.exitCode ?? EXIT_CODES[failures[0]?.kind === 'usage' ? 'usage' : proof.verdict];
}
