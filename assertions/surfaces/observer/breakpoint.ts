import { z } from 'zod';
import { readJournal } from '../../../drivers/platforms/babysitter/journal/read.ts';
import { readRunFile } from '../../../drivers/platforms/babysitter/run-file.ts';
import { CheckFailure } from '../../../drivers/core/errors.ts';

const taskSchema = z.object({
  metadata: z.object({ payload: z.object({ question: z.string().default('') }) }),
});
const resultSchema = z.object({ value: z.looseObject({}).default({}) });

/** The question of the breakpoint that the run waits on. */
export async function pendingQuestion(dir: string): Promise<string> {
  const ref = (await readJournal(dir)).effects.find(
    ({ kind, status }) => kind === 'breakpoint' && status === 'requested',
  )?.taskDefRef;
  return ref ? (await readRunFile(dir, ref, taskSchema)).metadata.payload.question : '';
}

export async function requireStoredAnswer(dir: string, answer: string): Promise<void> {
  const ref = (await readJournal(dir)).effects.findLast(
    ({ kind, resultRef }) => kind === 'breakpoint' && resultRef,
  )?.resultRef;
  const { value } = await readRunFile(dir, ref ?? '', resultSchema);
  if (value.approved === true && value.answer === answer) return;
  throw new CheckFailure('The answer was not stored as it was given.', {
    expected: JSON.stringify({ approved: true, answer }),
    seen: JSON.stringify(value),
  });
}
