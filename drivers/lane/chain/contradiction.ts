import type { Receipt } from '../../agents/mock/control.ts';
import type { Problem } from '../../core/errors.ts';
import { contrast, excerpt } from '../../core/text.ts';
import type { TurnReport } from '../../agents/acp/prompt.ts';

/** Holds a report against the agent's own receipts. A failed turn is fine, as long as it is reported as one. */
export function contradiction(
  by: string,
  prompt: string,
  receipts: readonly Receipt[],
  report: TurnReport,
): Pick<Problem, 'message' | 'expected' | 'seen'> | undefined {
  const told = report.ok ? `success, with ${excerpt(report.text)}` : `a failure: ${excerpt(report.reason)}`;
  const violation = receipts.find((receipt) => receipt.type === 'violation');
  if (violation)
    return {
      message: `The agent got ${violation.message} from ${by}.`,
      expected: 'frames that follow the ACP schema',
    };
  const prompts = receipts.filter((receipt) => receipt.type === 'prompt');
  if (prompts.length === 0)
    return { message: `The agent never got a prompt from ${by}.`, seen: `${by} reported ${told}` };
  const asked = prompts.find(({ text }) => !text.includes(prompt));
  if (asked) {
    return {
      message: `The agent got another prompt than the task's from ${by}.`,
      ...contrast(prompt, asked.text),
    };
  }
  const endings = receipts.filter((receipt) => receipt.type === 'end');
  // Trying again after a failure is the platform's choice. Doing the work twice is not.
  const finished = endings.filter(({ stopReason }) => stopReason === 'end_turn').length;
  if (finished > 1)
    return {
      message: `The agent did one task ${finished} times for ${by}.`,
      expected: 'one turn',
      seen: `${finished} finished turns`,
    };
  const done = receipts.findIndex((receipt) => receipt.type === 'end' && receipt.stopReason === 'end_turn');
  if (done >= 0 && receipts.slice(done).some(({ type }) => type === 'prompt'))
    return { message: `The agent had finished its turn when ${by} prompted it again.`, expected: 'one turn' };
  const ended = endings.at(-1);
  if (ended?.stopReason !== 'end_turn') {
    const failed = receipts.some(({ type }) => type === 'error');
    const how = ended
      ? `stopped with ${ended.stopReason}`
      : failed
        ? 'answered with an error'
        : 'died mid-turn';
    if (report.ok)
      return { message: `The agent ${how}, but ${by} reported success.`, expected: 'a failure', seen: told };
    return report.reason.trim() ? undefined : { message: `The agent ${how}, but ${by} gave no reason.` };
  }
  // A client may give up on an agent that has sent it garbage, or read on.
  const garbled = receipts.some((receipt) => receipt.type === 'fault' && receipt.step === 'raw');
  if (report.ok ? report.text === ended.text : garbled) return undefined;
  const { expected, seen } = contrast(ended.text, report.ok ? report.text : '');
  return {
    message: `The agent finished its turn, but ${by} did not pass on what it said.`,
    expected: `success, with ${expected}`,
    seen: report.ok ? `success, with ${seen}` : told,
  };
}
