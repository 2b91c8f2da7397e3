import type { Receipt } from '../mock-agent/control.ts';
import type { Problem } from '../support/errors.ts';
import { excerpt } from '../support/text.ts';
import type { TurnReport } from './route.ts';

/** Holds a report against the agent's own receipts. A failed turn is fine, as long as it is reported as one. */
export function contradiction(
  by: string,
  prompt: string,
  receipts: readonly Receipt[],
  report: TurnReport,
): Pick<Problem, 'message' | 'expected' | 'seen'> | undefined {
  const told = report.ok ? `success, with ${excerpt(report.text)}` : `a failure: ${excerpt(report.reason)}`;
  const asked = receipts.find((receipt) => receipt.type === 'prompt');
  if (!asked) return { message: `The agent never got a prompt from ${by}.`, seen: `${by} reported ${told}` };
  if (!asked.text.includes(prompt)) {
    return {
      message: `The agent got another prompt than the task's from ${by}.`,
      expected: excerpt(prompt),
      seen: excerpt(asked.text),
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
  const ended = endings.at(-1);
  if (ended?.stopReason !== 'end_turn') {
    const how = ended ? `stopped with ${ended.stopReason}` : 'died mid-turn';
    return report.ok
      ? { message: `The agent ${how}, but ${by} reported success.`, expected: 'a failure', seen: told }
      : undefined;
  }
  if (report.ok && report.text === ended.text) return undefined;
  return {
    message: `The agent finished its turn, but ${by} did not pass on what it said.`,
    expected: `success, with ${excerpt(ended.text)}`,
    seen: told,
  };
}
