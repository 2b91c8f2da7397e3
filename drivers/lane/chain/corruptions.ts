import { CheckFailure } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { readValidRecord } from './record.ts';
import { copyRun } from './replay.ts';
import { useCapability } from './steps.ts';
import type { Run } from './target.ts';

interface SurveyRow {
  corruption?: string;
  damage: string;
  /** By command. */
  answers: Record<string, 'refuses' | 'accepts' | 'no answer'>;
}

/** Each command gets a copy of its own, since one may mend what the next would notice. */
async function ask(run: Run, corruption?: string): Promise<SurveyRow> {
  const row: SurveyRow = { corruption, damage: '', answers: {} };
  for (const command of (await useCapability(run.target, 'corruptions')).commands) {
    await using copy = await copyRun(run);
    const corruptions = await useCapability(copy.target, 'corruptions');
    if (corruption) row.damage = await corruptions.apply(copy, corruption);
    row.answers[command] = await Promise.resolve(corruptions.accepts(copy, command)).then(
      (accepted) => (accepted ? 'accepts' : 'refuses'),
      () => 'no answer',
    );
  }
  return row;
}

function listOtherThan(answer: string, { answers }: SurveyRow): string[] {
  return Object.keys(answers).filter((command) => answers[command] !== answer);
}

/** Asks whether the platform itself refuses each corruption of a run. Its answers are warnings, never failures. */
export async function surveyCorruptions(run: Run): Promise<void> {
  const survey = async (): Promise<SurveyRow[]> => {
    await readValidRecord(run);
    const [refusing] = listOtherThan('accepts', await ask(run));
    if (refusing) throw new CheckFailure(`${refusing} does not accept an undamaged copy of a valid run.`);
    const rows: SurveyRow[] = [];
    for (const kind of (await useCapability(run.target, 'corruptions')).kinds)
      rows.push(await ask(run, kind));
    return rows;
  };
  await check(run.target.sandbox.tracer, 'journal.valid', survey, (rows) => {
    const lax = rows.filter((row) => listOtherThan('refuses', row).length > 0);
    return {
      note: `every command refuses ${rows.length - lax.length} of ${count(rows.length, 'corruption')}`,
      warnings: lax.map(
        (row) => `"${row.corruption ?? ''}" is not refused by ${listOtherThan('refuses', row).join(', ')}.`,
      ),
      // Version 1 of the evidence has them under this name.
      facts: { ledger: rows },
    };
  });
}
