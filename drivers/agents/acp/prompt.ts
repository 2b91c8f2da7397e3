import { AcpClient, type ClientOptions } from './client.ts';
import { spokenText } from './frame.ts';
import type { Child } from '../../core/sandbox/child.ts';
import type { AgentHost } from './workspace.ts';
import { toProblem } from '../../core/errors.ts';

/** How a turn ended, as whoever ran the agent tells it. */
export type TurnReport = { ok: true; text: string } | { ok: false; reason: string; details?: string };

export interface Prompt extends ClientOptions {
  text: string;
  onText?: (chunk: string) => void;
}

/** One prompt in a new session. The agent is stopped afterwards, whatever it did. */
export async function promptAgent(
  agent: Child,
  host: AgentHost,
  { text: prompt, onText, ...options }: Prompt,
): Promise<TurnReport> {
  await using client = new AcpClient(agent, host, options);
  try {
    await client.initialize();
    const { stopReason, text } = await client.prompt(await client.newSession(), prompt, {
      onUpdate: (update) => spokenText(update) && onText?.(spokenText(update)),
    });
    return stopReason === 'end_turn'
      ? { ok: true, text }
      : { ok: false, reason: `the agent stopped with ${stopReason}` };
  } catch (error) {
    const { message, seen } = toProblem(error);
    return { ok: false, reason: message, details: seen };
  }
}
