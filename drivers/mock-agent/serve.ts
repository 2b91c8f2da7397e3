import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import type { Report } from './control.ts';
import type { Transcript } from './transcript.ts';

const CHUNK_KINDS = { say: 'agent_message_chunk', think: 'agent_thought_chunk' } as const;

interface Session {
  turnsPlayed: number;
  cancelled: boolean;
}

/** Plays a transcript as an ACP agent on stdio, until the client closes it. Each session starts at the first turn. */
export async function serveTranscript(
  transcript: Transcript,
  report: Report = () => Promise.resolve(),
): Promise<void> {
  const sessions = new Map<string, Session>();
  const { methods } = acp;

  const play = async (
    { sessionId, prompt }: acp.PromptRequest,
    client: acp.AgentContext,
  ): Promise<acp.PromptResponse> => {
    const session = sessions.get(sessionId);
    if (!session) throw acp.RequestError.invalidParams(undefined, `there is no session ${sessionId}`);
    const turn = transcript.turns[session.turnsPlayed++];
    if (!turn)
      throw acp.RequestError.invalidRequest(undefined, `the transcript has no turn ${session.turnsPlayed}`);
    session.cancelled = false;
    const cancelled = (): boolean => session.cancelled;
    await report({
      type: 'prompt',
      text: prompt.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    });
    let text = '';
    for (const step of turn.steps) {
      if (cancelled()) break;
      if (step.type === 'exit') process.exit(step.code);
      if (step.type === 'gate') {
        await report({ type: 'gate', name: step.name });
        continue;
      }
      if (step.type === 'say') text += step.text;
      const update = {
        sessionUpdate: CHUNK_KINDS[step.type],
        content: { type: 'text' as const, text: step.text },
      };
      await client.notify(methods.client.session.update, { sessionId, update });
    }
    const stopReason = cancelled() ? 'cancelled' : turn.stopReason;
    await report({ type: 'end', stopReason, text });
    return { stopReason };
  };

  const connection = acp
    .agent({ name: 'platform-e2e-mock' })
    .onRequest(methods.agent.initialize, () => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentCapabilities: {},
    }))
    .onRequest(methods.agent.session.new, () => {
      const sessionId = `session-${sessions.size + 1}`;
      sessions.set(sessionId, { turnsPlayed: 0, cancelled: false });
      return { sessionId };
    })
    .onRequest(methods.agent.session.prompt, ({ params, client }) => play(params, client))
    .onNotification(methods.agent.session.cancel, ({ params }) => {
      const session = sessions.get(params.sessionId);
      if (session) session.cancelled = true;
    })
    .connect(
      acp.ndJsonStream(
        Writable.toWeb(process.stdout),
        Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
      ),
    );
  await connection.closed;
}
