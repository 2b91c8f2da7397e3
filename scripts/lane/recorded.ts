import type { CheckPlan } from '../../drivers/lane/applicable.ts';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import type { Findings, Observed } from '../../drivers/lane/evidence.ts';
import { EXIT_CODES, toExitCode } from '../exit-codes.ts';
import { Interrupt } from '../interrupt.ts';
import { conclude, UNFINISHED, type Concluded, type Subject } from '../report/conclude.ts';
import { tellGitHub } from '../report/github.ts';
import { printSummary } from '../report/summary.ts';
import { printJson, Terminal } from '../report/terminal.ts';
import { diagnose, firstLine, formatTitle } from '../report/wording.ts';
import { prepareOutDir } from '../report/out-dir.ts';

export interface Recording {
  out: string;
  terminal: Terminal;
  interrupt: Interrupt;
}

export interface RecordedRun {
  subject: Subject;
  checks: CheckPlan;
  reproduce: Observed['reproduce'];
  flags: { out?: string; json?: boolean; rerun?: boolean };
  /** That of the try before this one. */
  earlier?: Evidence;
}

/** Runs `body`, writes its evidence and its reports, and prints its verdict. Returns the exit code. */
export async function recorded(
  run: RecordedRun,
  body: (recording: Recording) => Promise<Findings>,
): Promise<number> {
  const { subject, checks, reproduce, flags, earlier } = run;
  using interrupt = new Interrupt();
  const out = await prepareOutDir(flags.out);
  const terminal = Terminal.for(flags);
  const occasion = { subject, checks, reproduce, out, started: new Date() };

  await conclude(occasion, UNFINISHED);
  terminal.line(['bold', 'platform-e2e'], ` ${formatTitle(subject)}`);
  const findings = await body({ out, terminal, interrupt });
  const judge = (): Promise<Concluded> =>
    conclude(occasion, {
      ...findings,
      problems: [...new Set([...interrupt.problems, ...findings.problems])],
    });
  let evidence = await judge();
  // A signal may have come during the write, and the exit code will say so.
  if (interrupt.signal && evidence.verdict === 'passed') evidence = await judge();

  printSummary(terminal, evidence, out);
  // A second try cannot take back a leak, nor undo an interrupt.
  const worthIt =
    toExitCode(evidence) === EXIT_CODES.failed &&
    !evidence.failures.some(({ check }) => check === 'teardown.secrets');
  if (flags.rerun && worthIt && !interrupt.signal) {
    terminal.line(['yellow', '\nRunning it once more. This try stays on record, in previous/.\n']);
    return await recorded({ ...run, flags: { ...flags, out, rerun: false }, earlier: evidence }, body);
  }
  const firstTry =
    earlier && diagnose(earlier).causes.map(({ message }) => `The first try failed: ${firstLine(message)}`);
  await tellGitHub(terminal, evidence, firstTry);
  if (flags.json) printJson(evidence);
  return interrupt.exitCode ?? toExitCode(evidence);
}
