import { describeProblem } from '../../../drivers/core/errors.ts';
import { count, duration } from '../../../drivers/core/text.ts';
import type { Baseline, Control } from './controls.ts';
import type { Proof } from './prove.ts';
import type { Selection } from './selection.ts';
import { shortPath, STYLES } from '../../report/summary.ts';
import type { Terminal } from '../../report/terminal.ts';

const ID_WIDTH = 26;

function printNotApplicable(terminal: Terminal, { notApplicable }: Pick<Selection, 'notApplicable'>): void {
  for (const { id, reason } of notApplicable) terminal.line(['dim', `  ${id} does not apply: ${reason}`]);
}

export function printFaults(terminal: Terminal, selection: Selection): void {
  for (const { id, stage, description = '' } of selection.faults)
    terminal.line(`${stage.padEnd(9)} `, ['bold', id.padEnd(ID_WIDTH)], ` ${description}`);
  printNotApplicable(terminal, selection);
}

export function printBaseline(terminal: Terminal, { name, verdict, reason }: Baseline): void {
  if (verdict === 'passed') terminal.line(['green', '  ✓ '], `baseline  ${name}`);
  else terminal.line(['red', `  ✗ baseline  ${name}: ${reason ?? verdict}`]);
}

export function printControl(
  terminal: Terminal,
  { id, stage, status, checks, reason, durationMs }: Control,
): void {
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

export function printProof(terminal: Terminal, proof: Proof, file: string): void {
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
