// Holds a session's record against what was said in it.
import type { TurnReport } from '../../agents/acp/prompt.ts';
import { CheckFailure } from '../../core/errors.ts';
import { contrast, count, excerpt } from '../../core/text.ts';
import { readAnswer, type RecordedTask, type RunRecord } from '../../platforms/record.ts';

/** A turn as the test knows it. */
export interface Spoken {
  prompt: string;
  /** How often the agent got the prompt. */
  heard: number;
  /** Once the turn has ended. It has been held against the agent's receipts. */
  report?: TurnReport;
  /** It was cut short, or its prompt was not taken, so the record may have it in any state or not at all. */
  unsure?: boolean;
}

export function listTurns({ tasks = [] }: RunRecord): RecordedTask[] {
  return tasks.filter(({ kind }) => kind === 'agent');
}

/** What the record says of a turn, once that has ended. */
export function toReport(task: RecordedTask | undefined): TurnReport | undefined {
  if (!task || task.status === 'requested') return undefined;
  if (task.status === 'resolved') return { ok: true, text: readAnswer(task) ?? '' };
  return { ok: false, reason: task.status === 'error' ? (task.error ?? '') : 'the turn was cancelled' };
}

function requireTurn({ heard, report }: Spoken, task: RecordedTask, prompt: string): void {
  const refuse = (message: string, expected?: string, seen?: string): never => {
    throw new CheckFailure(message, {
      expected,
      seen: [`for the prompt ${prompt}`, seen].filter(Boolean).join(': '),
    });
  };
  const stored = toReport(task);
  if (heard > 1 && report?.ok)
    refuse('The agent got one prompt more than once.', 'once', count(heard, 'time'));
  if (!report) return;
  if (!stored) refuse('The record leaves a turn open that has ended.');
  else if (stored.ok !== report.ok)
    refuse(
      `The record holds a turn that ${report.ok ? 'was answered as unanswered' : 'failed as answered'}.`,
    );
  else if (stored.ok && report.ok && stored.text !== report.text) {
    const { expected, seen } = contrast(report.text, stored.text);
    refuse('The record holds another answer than the agent gave.', expected, seen);
  }
}

/** Each prompt is there once and in order, with its own answer, and nothing else is. */
export function requireConversation(record: RunRecord, all: readonly Spoken[]): string {
  const spoken = all.filter(({ unsure }) => !unsure);
  const doubtful = all.filter((turn) => turn.unsure && !spoken.some(({ prompt }) => prompt === turn.prompt));
  const stored = listTurns(record).filter((task) => !doubtful.some(({ prompt }) => prompt === task.prompt));
  const [expected, seen] = [spoken, stored].map((turns) => turns.map(({ prompt = '' }) => prompt));
  if (JSON.stringify(expected) !== JSON.stringify(seen)) {
    const show = (prompts: string[] = []): string =>
      prompts.map((text) => excerpt(text, 40)).join(', ') || 'none';
    throw new CheckFailure("The record does not hold the session's prompts, once each and in order.", {
      expected: show(expected),
      seen: show(seen),
    });
  }
  stored.forEach((task, index) => {
    const turn = spoken[index];
    if (turn) requireTurn(turn, task, excerpt(turn.prompt, 40));
  });
  return `the record holds ${count(stored.length, 'turn')}`;
}
