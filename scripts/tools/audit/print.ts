import { posix } from 'node:path';
import { count } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { audit, type Audit, type AuditFlags } from './audit.ts';
import { where } from './documents.ts';
import { KINDS, TIME_KINDS, type Finding } from './finding.ts';
import { SETTINGS_FILE } from './settings.ts';
import { GATE_NAMES, GATES } from './workflow-files.ts';

const TITLES: Record<Finding['kind'], string> = {
  orphan: 'Suites that no workflow gates',
  unknown: `Suites that a workflow may or may not gate (say so under "runBy" in ${SETTINGS_FILE})`,
  'never-picked': 'Test files that no runner picks up',
  floor: 'Floors',
  lowered: 'Lowered against the base (--allow-lower lets it through)',
  sleep: 'Real-time sleeps',
  'inline-timeout': 'Timeouts raised inline',
  'timeout-cap': 'Timeouts over the cap',
  retries: 'Retries in unit suites',
  unparsed: 'Test files that do not parse',
  drift: 'Maturity table',
};

function print(
  terminal: Terminal,
  { verdict, workflows, workspaces, findings, allowed, excused, notes }: Audit,
): void {
  const totals = KINDS.flatMap((kind) => {
    const ofKind = findings.filter((finding) => finding.kind === kind);
    if (ofKind.length === 0) return [];
    terminal.line(['bold', TITLES[kind]]);
    for (const finding of ofKind) terminal.line(['red', '✗ '], `${where(finding)}  ${finding.message}`);
    terminal.line();
    return `${ofKind.length} ${kind}`;
  });
  for (const finding of allowed)
    terminal.line(['yellow', '! '], `${where(finding)}  ${finding.message}; allowed by --allow-lower`);
  const having = (title: string, rows: Audit['workspaces']): void => {
    if (rows.length > 0) terminal.line(['dim', `${title}: `], rows.map(({ dir }) => dir).join(', '));
  };
  having(
    'Workspaces with no tests',
    workspaces.filter(({ testFiles }) => testFiles === 0),
  );
  if (workspaces.some(({ floor }) => floor))
    having(
      'No floor yet (--update sets one)',
      workspaces.filter(({ testFiles, floor }) => testFiles > 0 && !floor),
    );
  for (const gate of GATES) {
    const names = workflows[gate].map((file) => posix.basename(file)).join(', ');
    terminal.line(
      ['dim', `Taken as ${GATE_NAMES[gate]} workflows: `],
      names || `none (--${gate}-workflow names one)`,
    );
  }
  if (excused > 0)
    terminal.line(`The baseline excuses ${count(excused, 'breach', 'breaches')} of the time policy.`);
  else if (findings.filter(({ kind }) => TIME_KINDS.some((one) => one === kind)).length > 10)
    terminal.line(
      "--adopt writes today's breaches of the time policy to a baseline, so that only new ones fail.",
    );
  for (const note of notes) terminal.line(note);
  const tests = workspaces.reduce((sum, { testFiles }) => sum + testFiles, 0);
  const scope = `${count(tests, 'test file')} in ${count(workspaces.length, 'workspace')}`;
  if (verdict === 'passed') terminal.line(['green', 'PASSED'], ` ${scope}`);
  else
    terminal.line(
      ['red', 'FAILED'],
      ` ${count(findings.length, 'finding')} (${totals.join(', ')}); ${scope}`,
    );
}

/** `platform-e2e audit`. Returns the exit code. */
export async function runAudit(dir: string, flags: AuditFlags): Promise<number> {
  const result = await audit(dir, flags);
  if (flags.json) printJson({ schemaVersion: 1, ...result });
  print(Terminal.for(flags), result);
  return EXIT_CODES[result.verdict];
}
