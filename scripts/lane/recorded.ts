import type { CheckPlan } from '../../drivers/lane/applicable.ts';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import type { Findings, Observed } from '../../drivers/lane/evidence.ts';
import { adoptDefects } from '../../drivers/lane/known-defects/file.ts';
import type { DefectRecord } from '../../drivers/lane/known-defects/judge.ts';
import { errorMessage } from '../../drivers/core/errors.ts';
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
  flags: { out?: string; json?: boolean; rerun?: boolean; adopt?: boolean };
  defects?: DefectRecord;
  /** That of the try before this one. */
  earlier?: Evidence;
}

/** The findings, to be judged against the file as it is once it holds their failures. */
async function adopt(record: DefectRecord, findings: Findings, evidence: Evidence): Promise<Findings> {
  try {
    const { record: defects, ...adopted } = await adoptDefects(
      record,
      evidence.failures,
      evidence.knownDefects?.fixed,
    );
    return { ...findings, defects: { ...defects, adopted } };
  } catch (error) {
    const message = `--adopt left ${record.file} as it was: ${errorMessage(error)}`;
    return { ...findings, problems: [...findings.problems, { kind: 'usage', message }] };
  }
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
  let findings = await body({ out, terminal, interrupt });
  const judge = (): Promise<Concluded> =>
    conclude(occasion, {
      defects: run.defects,
      ...findings,
      problems: [...new Set([...interrupt.problems, ...findings.problems])],
    });
  let evidence = await judge();
  const leaked = evidence.failures.some(({ check }) => check === 'teardown.secrets');
  // After an interrupt, checks fail through no fault of the platform. After a leak, a message may hold the secret.
  if (flags.adopt && run.defects && !interrupt.signal && !leaked) {
    findings = await adopt(run.defects, findings, evidence);
    evidence = await judge();
  }
  // A signal may have come during the write, and the exit code will say so.
  if (interrupt.signal && evidence.verdict === 'passed') evidence = await judge();

  printSummary(terminal, evidence, out);
  // A second try cannot take back a leak, nor undo an interrupt.
  const worthIt = toExitCode(evidence) === EXIT_CODES.failed && !leaked;
  if (flags.rerun && worthIt && !interrupt.signal) {
    terminal.line(['yellow', '\nRunning it once more. This try stays on record, in previous/.\n']);
    const again = { flags: { ...flags, out, rerun: false }, defects: findings.defects ?? run.defects };
    return await recorded({ ...run, ...again, earlier: evidence }, body);
  }
  const firstTry =
    earlier && diagnose(earlier).causes.map(({ message }) => `The first try failed: ${firstLine(message)}`);
  await tellGitHub(terminal, evidence, firstTry);
  if (flags.json) printJson(evidence);
  return interrupt.exitCode ?? toExitCode(evidence);
}
