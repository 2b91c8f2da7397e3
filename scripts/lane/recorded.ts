import path from 'node:path';
import type { CheckPlan } from '../../drivers/lane/applicable.ts';
import { assess, type Assessment, type Findings, type Observed } from '../../drivers/lane/evidence.ts';
import { writeJson } from '../../drivers/support/json.ts';
import { mapStrings } from '../../drivers/support/map-strings.ts';
import { redact } from '../../drivers/support/redact.ts';
import { EXIT_CODES, exitCodeOf } from '../exit-codes.ts';
import { Interrupt } from '../interrupt.ts';
import { printSummary } from '../report/summary.ts';
import { printJson, Terminal } from '../report/terminal.ts';
import { ciRun } from './ci.ts';
import { EVIDENCE_FILE, prepareOutDir } from './out-dir.ts';

/** What is known of a run before it starts. */
export interface Subject {
  command: 'run' | 'smoke';
  lane: string;
  platform: string;
  /** What the ledger calls it, where that is not the lane's name. */
  laneId?: string;
  dispatchMode?: string;
  /** The id of the real harness, in a live lane. */
  harness?: string;
  /** Something real was replaced by a stand-in, so a pass says nothing about it. */
  rehearsal: boolean;
  /** Playwright's arguments selected tests, so the verdict covers only those. */
  partial: boolean;
  playwrightArgs: string[];
}

export interface Evidence extends Subject, Assessment {
  schemaVersion: 1;
  startedAt: string;
  durationMs: number;
  ci?: ReturnType<typeof ciRun>;
  host: { os: string; arch: string; node: string };
}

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
}

/** Runs `body`, writes its evidence and prints its verdict. Returns the exit code. */
export async function recorded(
  { subject, checks, reproduce, flags }: RecordedRun,
  body: (recording: Recording) => Promise<Findings>,
): Promise<number> {
  using interrupt = new Interrupt();
  const out = await prepareOutDir(flags.out);
  const terminal = Terminal.for(flags);
  const started = new Date();

  const writeEvidence = async (findings: Findings): Promise<Evidence> => {
    const { verdict, ...details } = assess({ ...findings, checks, partial: subject.partial, reproduce });
    const evidence: Evidence = {
      schemaVersion: 1,
      verdict,
      ...subject,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
      ci: ciRun(),
      host: { os: process.platform, arch: process.arch, node: process.versions.node },
      ...details,
    };
    await writeJson(
      path.join(out, EVIDENCE_FILE),
      mapStrings(evidence, (text) => redact(text)),
    );
    return evidence;
  };

  // What a supervisor leaves when it is killed.
  await writeEvidence({ records: [], problems: [{ kind: 'failed', message: 'The run has not finished.' }] });
  const what = subject.command === 'run' ? subject.lane : subject.command;
  terminal.line(
    ['bold', 'platform-e2e'],
    ` ${what} on ${subject.platform}${subject.harness ? ` with ${subject.harness}` : ''}${subject.rehearsal ? ', rehearsed' : ''}`,
  );
  const findings = await body({ out, terminal, interrupt });
  const conclude = (): Promise<Evidence> =>
    writeEvidence({ ...findings, problems: [...new Set([...interrupt.problems, ...findings.problems])] });
  let evidence = await conclude();
  // A signal may have come during the write, and the exit code will say so.
  if (interrupt.signal && evidence.verdict === 'passed') evidence = await conclude();

  printSummary(terminal, evidence, out);
  // A second try cannot take back a leak, nor undo an interrupt.
  const worthIt =
    exitCodeOf(evidence) === EXIT_CODES.failed &&
    !evidence.failures.some(({ check }) => check === 'teardown.secrets');
  if (flags.rerun && worthIt && !interrupt.signal) {
    terminal.line(['yellow', '\nRunning it once more. This try stays on record, in previous/.\n']);
    return await recorded({ subject, checks, reproduce, flags: { ...flags, out, rerun: false } }, body);
  }
  if (flags.json) printJson(evidence);
  return interrupt.exitCode ?? exitCodeOf(evidence);
}
