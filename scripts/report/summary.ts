import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Failure, Status } from '../../drivers/lane/evidence.ts';
import { describeProblem } from '../../drivers/support/errors.ts';
import { count, duration } from '../../drivers/support/text.ts';
import { EVIDENCE_FILE } from '../lane/out-dir.ts';
import type { Evidence } from '../lane/recorded.ts';
import type { Style, Terminal } from './terminal.ts';

export const STYLES: Record<Status, Style> = {
  passed: 'green',
  failed: 'red',
  blocked: 'yellow',
  'not-applicable': 'dim',
  'not-run': 'dim',
};

export function shortPath(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return relative.startsWith('..') ? file : relative;
}

function printFailures(terminal: Terminal, failures: readonly Failure[]): void {
  // One cause usually breaks several tests alike, so each check is told in full once.
  const told = new Set<string>();
  for (const failure of failures) {
    const { stage, check, test, reproduce } = failure;
    if (told.has(check ?? failure.message)) continue;
    told.add(check ?? failure.message);
    const alike = failures.filter((other) => check && other.check === check).length - 1;
    const more = {
      class: failure.class === 'red' ? '' : failure.class,
      test: [test, alike > 0 ? `(and ${count(alike, 'more failure')} of this check)` : '']
        .filter(Boolean)
        .join(' '),
      reproduce,
    };
    terminal.line();
    terminal.line(
      ['bold', stage ? `${stage}${check ? ` (${check})` : ''}: ` : ''],
      describeProblem(failure, more),
    );
  }
}

export function printSummary(terminal: Terminal, evidence: Evidence, out: string): void {
  const { verdict, stages, tests, failures, partial } = evidence;
  terminal.line();
  stages.forEach(({ name, status, durationMs, checks }, index) => {
    const held = checks.filter((check) => check.status === 'passed').length;
    const applicable = checks.filter((check) => check.status !== 'not-applicable').length;
    const ran = checks.some((check) => check.runs > 0);
    const detail = ran ? `${held} of ${count(applicable, 'check')} held, ${duration(durationMs)}` : '';
    terminal.line(
      `  ${index + 1} ${name.padEnd(9)} `,
      [STYLES[status], ran ? status.padEnd(8) : status],
      ['dim', detail && ` ${detail}`],
    );
  });
  printFailures(terminal, failures);

  const passed = tests.filter(({ status }) => status === 'passed').length;
  const scope = tests.length
    ? ` ${passed} of ${count(tests.length, partial ? 'selected test' : 'test')} passed,`
    : '';
  terminal.line();
  terminal.line([STYLES[verdict], verdict.toUpperCase()], `${scope} in ${duration(evidence.durationMs)}`);
  if (evidence.rehearsal)
    terminal.line(['yellow', 'This was a rehearsal on stand-ins. It never counts as a live pass.']);
  terminal.line(['dim', `evidence: ${shortPath(path.join(out, EVIDENCE_FILE))}`]);
  const report = path.join(out, 'report', 'index.html');
  if (existsSync(report)) terminal.line(['dim', `report:   ${shortPath(report)}`]);
}
