// What the suites give to tasks in place of an agent.
import { expect as base } from '../../fixtures/index.ts';
import type { TaskResult } from '../../drivers/platforms/driver.ts';

/** A command has returned before these look, so a second look could see nothing new. A test goes on after a failure. */
export const verify = base.configure({ soft: true, timeout: 1 });

export function says(text: string): TaskResult {
  return { status: 'ok', value: { text } };
}

export function fails(message: string): TaskResult {
  return { status: 'error', error: { name: 'AgentError', message } };
}

/** Gives these results in turn, and the last one from then on. */
export function inTurn(first: TaskResult, ...others: TaskResult[]): () => TaskResult {
  let next = first;
  return () => {
    const result = next;
    next = others.shift() ?? next;
    return result;
  };
}
