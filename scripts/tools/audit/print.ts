import { posix } from 'node:path';
import { count } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { audit, type Audit, type AuditFlags } from './audit.ts';
import { where } from './repo/documents.ts';
import { TIME_KINDS, TITLES, type Finding } from './finding.ts';
import { GATE_NAMES, GATES } from './follow/workflow-files.ts';

/** The findings that say no more than that a kind of workflow is missing become one line. */
function describeAll(findings: Finding[], { workflows }: Audit): string[] {
  const lines = findings.map((finding) => {
    const { kind, gates = [], message } = finding;
    const missing = GATES.filter((gate) => gates.includes(gate) && workflows[gate].length === 0);
    if (kind !== 'orphan' || missing.length < gates.length) return `${where(finding)}  ${message}`;
    const alike = findings.filter((other) => other.gates?.join() === gates.join());
    const workspaces = count(new Set(alike.map(({ workspace }) => workspace)).size, 'workspace');
    return `There is no ${missing.map((gate) => GATE_NAMES[gate]).join(' or ')} workflow, so none gates the tests of ${workspaces}.`;
  });
  return [...new Set(lines)];
}

function print(terminal: Terminal, result: Audit): void {
  const { verdict, workflows, workspaces, findings, allowed, excused, notes } = result;
  const totals = Object.entries(TITLES).flatMap(([kind, title]) => {
    const ofKind = findings.filter((finding) => finding.kind === kind);
    if (ofKind.length === 0) return [];
    terminal.line(['bold', title]);
    for (const line of describeAll(ofKind, result)) terminal.line(['red', '✗ '], line);
    terminal.line();
    return `${ofKind.length} ${kind}`;
  });
  for (const finding of allowed)
    terminal.line(['yellow', '! '], `${where(finding)}  ${finding.message}; allowed by --allow-lower`);
  const note = (title: string, items: string[]): void => {
    if (items.length > 0) terminal.line(['dim', `${title}: `], items.join(', '));
  };
  const untested = workspaces.flatMap(({ dir, testFiles }) => (testFiles === 0 ? dir : []));
  const floorless = workspaces.flatMap(({ dir, testFiles, floor }) => (testFiles > 0 && !floor ? dir : []));
  note('Workspaces with no tests', untested);
  if (workspaces.some(({ floor }) => floor)) note('No floor yet (--update sets one)', floorless);
  for (const gate of GATES) {
    const names = workflows[gate].map((file) => posix.basename(file)).join(', ');
    note(`Taken as ${GATE_NAMES[gate]} workflows`, [names || `none (--${gate}-workflow names one)`]);
  }
  if (excused > 0)
    terminal.line(`The baseline excuses ${count(excused, 'breach', 'breaches')} of the time policy.`);
  else if (findings.filter(({ kind }) => TIME_KINDS.some((one) => one === kind)).length > 10)
    terminal.line(
      "--adopt writes today's breaches of the time policy to a baseline, so that only new ones fail.",
    );
  for (const line of notes) terminal.line(line);
  const tests = workspaces.reduce((sum, { testFiles }) => sum + testFiles, 0);
  const scope = `${count(tests, 'test file')} in ${count(workspaces.length, 'workspace')}`;
  const found = `${count(findings.length, 'finding')} (${totals.join(', ')})`;
  if (verdict === 'passed') terminal.line(['green', 'PASSED'], ` ${scope}`);
  else terminal.line(['red', 'FAILED'], ` ${found}; ${scope}`);
}

/** `platform-e2e audit`. Returns the exit code. */
export async function runAudit(dir: string, flags: AuditFlags): Promise<number> {
  const result = await audit(dir, flags);
  if (flags.json) printJson({ schemaVersion: 1, ...result });
  print(Terminal.for(flags), result);
  return EXIT_CODES[result.verdict];
}
