import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { messageOf } from '../support/errors.ts';
import type { TurnReport } from './route.ts';

export interface Prompt {
  cwd: string;
  text: string;
  onText?: (chunk: string) => void;
}

/** One prompt turn with an ACP agent on the other end of the pipes. It closes the agent's stdin afterwards. */
export async function promptAgent(
  pipes: { stdin: Writable; stdout: Readable },
  prompt: Prompt,
): Promise<TurnReport> {
  // A dead agent shows as a closed connection; the write error that comes with it says no more.
  pipes.stdin.on('error', () => undefined);
  const stream = acp.ndJsonStream(
    Writable.toWeb(pipes.stdin),
    Readable.toWeb(pipes.stdout) as ReadableStream<Uint8Array>,
  );
  try {
    return await acp.client({ name: 'platform-e2e' }).connectWith(stream, async (agent) => {
      await agent.request(acp.methods.agent.initialize, {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientCapabilities: {},
      });
      return agent.buildSession(prompt.cwd).withSession(async (session) => {
        const [report] = await Promise.all([readTurn(session, prompt), session.prompt(prompt.text)]);
        return report;
      });
    });
  } catch (error) {
    return { ok: false, reason: `the agent did not finish its turn: ${messageOf(error)}` };
  } finally {
    pipes.stdin.end();
  }
}

async function readTurn(session: acp.ActiveSession, { onText }: Prompt): Promise<TurnReport> {
  let text = '';
  for (;;) {
    const message = await session.nextUpdate();
    if (message.kind === 'stop') {
      return message.stopReason === 'end_turn'
        ? { ok: true, text }
        : { ok: false, reason: `the agent stopped with ${message.stopReason}` };
    }
    const { update } = message;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      text += update.content.text;
      onText?.(update.content.text);
    }
  }
}
