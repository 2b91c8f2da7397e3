import { existsSync } from 'node:fs';
import path from 'node:path';
import { describeFinding } from '../../../drivers/platforms/babysitter/journal/event.ts';
import { scanJournal } from '../../../drivers/platforms/babysitter/journal/read.ts';
import { loadSigning, type Signing } from '../../../drivers/platforms/babysitter/journal/signing.ts';
import { stateFault, type RunState } from '../../../drivers/platforms/record.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory, namesIn } from '../../../drivers/core/files.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';

const FINDINGS_SHOWN = 50;

export interface VerifyFlags {
  expect?: RunState;
  config?: string;
  json?: boolean;
}

function isRun(dir: string): boolean {
  return ['journal', 'run.json'].some((name) => existsSync(path.join(dir, name)));
}

async function requireRun(dir: string): Promise<void> {
  if (!(await isDirectory(dir)))
    throw new UsageError(
      `${dir} ${existsSync(dir) ? 'is not a folder' : 'does not exist'}.`,
      'Give the folder of one run.',
    );
  if (isRun(dir)) return;
  const near = [path.dirname(dir), ...(await namesIn(dir)).map((name) => path.join(dir, name))].filter(isRun);
  throw new UsageError(
    `${dir} is not a run directory: it has neither run.json nor journal/.`,
    near.length
      ? `Give the folder of one run, such as ${list(near, ', ', 2)}.`
      : 'Give the folder of one run.',
  );
}

async function findSigning(config?: string): Promise<Signing | undefined> {
  if (config === undefined) return undefined;
  const { chooseLane } = await import('../../lane/config-flags.ts');
  return loadSigning((await chooseLane({ config, lane: 'product-mock' })).config.journal.signing);
}

/** `platform-e2e journal verify`. Returns the exit code. */
export async function runVerify(given: string, flags: VerifyFlags): Promise<number> {
  const runDir = path.resolve(given);
  await requireRun(runDir);
  const { eventCount, effects, state, findings } = await scanJournal(runDir, await findSigning(flags.config));
  const unexpected = flags.expect && stateFault(state, flags.expect);
  const verdict = findings.length > 0 || unexpected ? 'failed' : 'passed';
  if (flags.json) {
    const all = [
      ...findings,
      ...(unexpected ? [{ file: 'journal', rule: 'state', message: unexpected }] : []),
    ];
    printJson({
      schemaVersion: 1,
      verdict,
      runDir,
      state,
      events: eventCount,
      effects: effects.length,
      findings: all,
    });
    return EXIT_CODES[verdict];
  }
  const terminal = new Terminal(process.stdout);
  for (const finding of findings.slice(0, FINDINGS_SHOWN))
    terminal.line(['red', '✗ '], describeFinding(finding));
  if (findings.length > FINDINGS_SHOWN)
    terminal.line(`  and ${findings.length - FINDINGS_SHOWN} more; --json lists all`);
  if (unexpected) terminal.line(['red', '✗ '], `journal: ${unexpected} (state)`);
  terminal.line(
    verdict === 'passed' ? ['green', 'PASSED'] : ['red', 'FAILED'],
    ` ${count(eventCount, 'event')}, ${count(effects.length, 'effect')}; the run is ${state}`,
  );
  return EXIT_CODES[verdict];
}
