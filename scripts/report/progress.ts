import { stageOf } from '../../drivers/checks/catalog.ts';
import type { CheckResult } from '../../drivers/checks/tracer.ts';
import type { LaneRecord } from '../../drivers/lane/records.ts';
import { duration } from '../../drivers/support/text.ts';
import type { Terminal } from './terminal.ts';

export function printCheck(
  terminal: Terminal,
  { id, note, problem, warnings, durationMs, surfaces, notApplicable }: CheckResult,
): void {
  const stage = stageOf(id).padEnd(9);
  if (problem) terminal.line(['red', `  ✗ ${stage} ${problem.message.split('\n')[0] ?? ''}`]);
  else if (notApplicable)
    terminal.line([
      'dim',
      `  - ${stage} ${id} does not apply to ${surfaces?.join(', ') ?? ''}: ${notApplicable}`,
    ]);
  else if (note)
    terminal.line(['green', '  ✓ '], `${stage} ${note}`, [
      'dim',
      durationMs >= 100 ? ` (${duration(durationMs)})` : '',
    ]);
  for (const warning of warnings ?? []) terminal.line(['yellow', `  ! ${stage} ${warning}`]);
}

/** Prints each check as it is recorded, under the title of its test. */
export class Progress {
  readonly #terminal: Terminal;
  #shown = 0;
  #heading?: string;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** Takes all records so far, and prints the new ones. */
  show(records: readonly LaneRecord[]): void {
    for (const record of records.slice(this.#shown)) {
      if (record.type === 'end') continue;
      if (record.test.key !== this.#heading) this.#terminal.line(['bold', `\n${record.test.title}`]);
      this.#heading = record.test.key;
      if (record.type === 'check') printCheck(this.#terminal, record.result);
    }
    this.#shown = Math.max(this.#shown, records.length);
  }
}
