import { check } from '../../core/tracer.ts';
import { installedCommand } from '../../install/installation.ts';
import { orchestratorBin } from './cli.ts';
import type { Run } from './run.ts';
import { CheckFailure } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { copyRun } from './copy.ts';
import { corrupt, CORRUPTIONS, type Corruption } from '../../platforms/babysitter/journal/corrupt.ts';
import { validJournal } from './verify.ts';

const VERBS = ['run:status', 'run:events', 'run:rebuild-state', 'run:iterate'];
const SEED = 1;

export interface LedgerRow {
  corruption: Corruption;
  damage: string;
  /** By command. */
  answers: Record<string, 'refuses' | 'accepts' | 'no answer'>;
}

/** Each command gets a copy of its own, since one may mend what the next would notice. */
async function ask(run: Run, corruption?: Corruption): Promise<Omit<LedgerRow, 'corruption'>> {
  const { config, installation, sandbox } = run.target;
  const row: Omit<LedgerRow, 'corruption'> = { damage: '', answers: {} };
  for (const verb of VERBS) {
    await using copy = await copyRun(run);
    if (corruption) row.damage = await corrupt(copy.dir, corruption, SEED, config.journal.signing?.field);
    const argv = await installedCommand(installation, [orchestratorBin(config), verb, copy.dir, '--json']);
    row.answers[verb] = await sandbox
      .exec(argv, { cwd: copy.cwd, timeoutMs: config.timeouts.commandMs })
      .then(
        ({ code }) => (code === 0 ? 'accepts' : 'refuses'),
        () => 'no answer',
      );
  }
  return row;
}

function notRefusing({ answers }: Pick<LedgerRow, 'answers'>): string[] {
  return VERBS.filter((verb) => answers[verb] !== 'refuses');
}

/** Asks whether the platform itself refuses each corruption of a run. Its answers are warnings, never failures. */
export function surveyLedger(run: Run): Promise<LedgerRow[]> {
  const { sandbox, config } = run.target;
  const survey = async (): Promise<LedgerRow[]> => {
    await validJournal(run);
    const { answers } = await ask(run);
    const refusing = VERBS.find((verb) => answers[verb] !== 'accepts');
    if (refusing) throw new CheckFailure(`${refusing} does not accept an undamaged copy of a valid run.`);
    const rows: LedgerRow[] = [];
    for (const corruption of CORRUPTIONS.filter((kind) => kind !== 'signature' || config.journal.signing))
      rows.push({ corruption, ...(await ask(run, corruption)) });
    return rows;
  };
  return check(sandbox.tracer, 'journal.valid', survey, (ledger) => {
    const lax = ledger.filter((row) => notRefusing(row).length > 0);
    return {
      note: `every command refuses ${ledger.length - lax.length} of ${count(ledger.length, 'corruption')}`,
      warnings: lax.map((row) => `"${row.corruption}" is not refused by ${notRefusing(row).join(', ')}.`),
      facts: { ledger },
    };
  });
}
