import { checkStage, STAGES, type CheckId, type Stage } from '../../drivers/core/checks.ts';
import type { CheckResult } from '../../drivers/core/tracer.ts';
import { busyMs, type CheckEntry } from '../../drivers/lane/timing.ts';
import type { LogEntry, TestRef } from '../../drivers/lane/log.ts';
import { isToldBy } from '../../drivers/lane/failures.ts';
import { isKnown, type DefectRecord } from '../../drivers/lane/known-defects/judge.ts';
import type { Problem } from '../../drivers/core/errors.ts';
import { duration } from '../../drivers/core/text.ts';
import type { Style, Terminal } from './terminal.ts';
import { firstLine } from './wording.ts';

type Ending = Extract<LogEntry, { type: 'end' }>;
const SIGNS = { green: '✓', red: '✗', yellow: '!', dim: '-' };

function printRow(
  terminal: Terminal,
  style: keyof typeof SIGNS,
  name: string,
  text: string,
  ms?: number,
  sign = SIGNS[style],
): void {
  const time = (ms === undefined ? '' : duration(ms)).padStart(7);
  const painted: string | [Style, string] = style === 'green' ? text : [style, text];
  terminal.line([style, `  ${sign} `], name.padEnd(9), ['dim', time], '  ', painted);
}

export function printCheck(terminal: Terminal, result: CheckResult): void {
  const { id, note, problem, warnings = [], durationMs, surfaces = [], notApplicable } = result;
  const stage = checkStage(id);
  if (problem) printRow(terminal, 'red', stage, firstLine(problem.message), durationMs);
  else if (notApplicable)
    printRow(terminal, 'dim', stage, `${id} does not apply to ${surfaces.join(', ')}: ${notApplicable}`);
  else if (note) printRow(terminal, 'green', stage, note, durationMs);
  for (const warning of warnings) printRow(terminal, 'yellow', stage, warning);
}

function byStage(checks: readonly CheckEntry[]): [Stage, CheckEntry[]][] {
  return STAGES.map((stage): [Stage, CheckEntry[]] => [
    stage,
    checks.filter(({ result }) => checkStage(result.id) === stage && !result.notApplicable),
  ]).filter(([, own]) => own.length > 0);
}

/** What says most about a stage that held. */
function headline(stage: Stage, results: readonly CheckResult[]): string {
  const noted = results.filter(({ note }) => note);
  if (stage === 'teardown') return noted.map(({ note }) => note).join(', ');
  return (noted.findLast(({ id }) => id === 'dispatch.agent') ?? noted.at(-1))?.note ?? '';
}

/**
 * Prints a line for each stage of a test when the test ends, and on a terminal the running totals until then.
 * The lane's own steps may take minutes, so they are printed check by check.
 */
export class Progress {
  readonly #terminal: Terminal;
  readonly #defects?: DefectRecord;
  readonly #running = new Map<string, { test: TestRef; checks: CheckEntry[] }>();
  #shown = 0;
  #heading?: string;

  constructor(terminal: Terminal, defects?: DefectRecord) {
    this.#terminal = terminal;
    this.#defects = defects;
  }

  /** Takes all entries so far, and prints the new ones. */
  show(entries: readonly LogEntry[]): void {
    for (const entry of entries.slice(this.#shown)) this.#take(entry);
    this.#shown = Math.max(this.#shown, entries.length);
    const totals = byStage([...this.#running.values()].flatMap(({ checks }) => checks)).map(
      ([stage, own]) => `${stage} ${duration(busyMs(own))}`,
    );
    const several = this.#running.size > 1 ? `${this.#running.size} tests: ` : '';
    this.#terminal.status(this.#running.size > 0 ? `  … ${several}${totals.join(', ')}` : '');
  }

  /** Prints how far the tests came that never ended. */
  finish(): void {
    for (const { test } of this.#running.values()) this.#printTest(test);
    this.#terminal.status('');
  }

  #take(entry: LogEntry): void {
    const { test } = entry;
    if (entry.type === 'begin') {
      // Beside another test, its title would stand above that one's lines.
      if (this.#running.size === 0) this.#head(test);
      this.#running.set(test.key, { test, checks: [] });
    } else if (entry.type === 'end') {
      if (test.housekeeping) this.#running.delete(test.key);
      else this.#printTest(test, entry);
    } else if (test.housekeeping) {
      this.#head(test);
      const { id, problem, durationMs } = entry.result;
      if (problem) this.#printFailure(test, problem, id, durationMs);
      else printCheck(this.#terminal, entry.result);
    } else this.#running.get(test.key)?.checks.push(entry);
  }

  #head({ key, title }: TestRef): void {
    if (key !== this.#heading) this.#terminal.line(['bold', `\n${title}`]);
    this.#heading = key;
  }

  #printFailure({ title }: TestRef, problem: Problem, check?: CheckId, ms?: number): void {
    const [name, text] = [check ? checkStage(check) : 'test', firstLine(problem.message)];
    if (isKnown(this.#defects, { ...problem, test: title, check }))
      printRow(this.#terminal, 'yellow', name, `known: ${text}`, ms, '~');
    else printRow(this.#terminal, 'red', name, text, ms);
  }

  #printTest(test: TestRef, ending?: Ending): void {
    const terminal = this.#terminal;
    // A test that passed after a failed check had caught that failure on purpose.
    const checks = (this.#running.get(test.key)?.checks ?? []).filter(
      ({ result }) => !result.problem || ending?.status !== 'passed',
    );
    this.#running.delete(test.key);
    this.#head(test);
    for (const [stage, own] of byStage(checks)) {
      const results = own.map(({ result }) => result);
      const failed = results.flatMap(({ id, problem }) => (problem ? { id, problem } : []));
      for (const [index, { id, problem }] of failed.entries())
        this.#printFailure(test, problem, id, index === 0 ? busyMs(own) : undefined);
      if (failed.length === 0) printRow(terminal, 'green', stage, headline(stage, results), busyMs(own));
      for (const warning of new Set(results.flatMap(({ warnings = [] }) => warnings)))
        printRow(terminal, 'yellow', stage, warning);
    }
    if (!ending) {
      printRow(terminal, 'red', 'test', 'It was cut off.');
      return;
    }
    const { status, durationMs, problem, laterProblems = [] } = ending;
    const untold = (problem ? [problem, ...laterProblems] : []).filter(
      (thrown) => !checks.some(({ result }) => result.problem && isToldBy(thrown, result.problem)),
    );
    for (const thrown of untold) this.#printFailure(test, thrown, undefined, durationMs);
    if (status === 'skipped') printRow(terminal, 'dim', 'test', 'skipped');
    else if (!problem && checks.length === 0) printRow(terminal, 'green', 'test', 'passed', durationMs);
  }
}
