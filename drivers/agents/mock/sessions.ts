import * as acp from '@agentclientprotocol/sdk';
import { Play, type Session, type Stage } from './play.ts';
import type { Transcript } from './transcript.ts';

/** The agent's side of the protocol, apart from what happens within a turn. */
export function agentApp(transcript: Transcript, shared: Omit<Stage, 'client' | 'offered'>): acp.AgentApp {
  const { agent: methods, client: clientMethods } = acp.methods;
  const { authMethods } = transcript;
  const modes = transcript.modes as acp.SessionModeState | undefined;
  const sessions = new Map<string, Session>();
  let offered: acp.ClientCapabilities = {};
  let [created, signedIn] = [0, authMethods.length === 0];

  const sessionOf = (id: string): Session => {
    const session = sessions.get(id);
    if (!session) throw acp.RequestError.sessionNotFound(id);
    return session;
  };
  const requireSignIn = (): void => {
    if (!signedIn) throw acp.RequestError.authRequired();
  };
  const prompt = async (
    { sessionId, prompt: blocks }: acp.PromptRequest,
    client: acp.AgentContext,
  ): Promise<acp.PromptResponse> => {
    const session = sessionOf(sessionId);
    if (session.playing)
      throw acp.RequestError.invalidRequest(undefined, `a turn of ${sessionId} is under way`);
    const turn = session.turns.shift();
    if (!turn)
      throw acp.RequestError.invalidRequest(undefined, `the transcript has no more turns for ${sessionId}`);
    const play = (session.playing = new Play({ ...shared, client, offered }, session));
    session.history.push(
      ...blocks.map((content) => ({ sessionUpdate: 'user_message_chunk' as const, content })),
    );
    try {
      await shared.report({
        type: 'prompt',
        text: blocks.map((block) => (block.type === 'text' ? block.text : '')).join(''),
      });
      return { stopReason: await play.run(turn) };
    } finally {
      session.playing = undefined;
    }
  };

  return acp
    .agent({ name: 'platform-e2e-mock' })
    .onRequest(methods.initialize, ({ params }) => {
      offered = params.clientCapabilities ?? {};
      return { protocolVersion: acp.PROTOCOL_VERSION, agentCapabilities: { loadSession: true }, authMethods };
    })
    .onRequest(methods.authenticate, ({ params: { methodId } }) => {
      if (!authMethods.some(({ id }) => id === methodId))
        throw acp.RequestError.invalidParams(undefined, `there is no auth method "${methodId}"`);
      signedIn = true;
      return {};
    })
    .onRequest(methods.session.new, ({ params: { cwd } }) => {
      requireSignIn();
      const turns = transcript.sessions[created]?.turns ?? transcript.turns;
      if (!turns)
        throw acp.RequestError.invalidRequest(undefined, `the transcript has no session ${created + 1}`);
      const id = `session-${++created}`;
      sessions.set(id, { id, cwd, turns: [...turns], history: [] });
      return { sessionId: id, modes };
    })
    .onRequest(methods.session.load, async ({ params: { sessionId: id, cwd }, client }) => {
      requireSignIn();
      const saved = Object.hasOwn(transcript.saved, id) ? transcript.saved[id] : undefined;
      if (saved && !sessions.has(id))
        sessions.set(id, {
          id,
          cwd,
          turns: [...saved.turns],
          history: [...saved.history] as acp.SessionUpdate[],
        });
      for (const update of [...sessionOf(id).history])
        await client.notify(clientMethods.session.update, { sessionId: id, update });
      return { modes };
    })
    .onRequest(methods.session.setMode, ({ params: { sessionId, modeId } }) => {
      sessionOf(sessionId);
      if (!modes?.availableModes.some(({ id }) => id === modeId))
        throw acp.RequestError.invalidParams(undefined, `there is no mode "${modeId}"`);
      return {};
    })
    .onRequest(methods.session.prompt, ({ params, client }) => prompt(params, client))
    .onNotification(methods.session.cancel, async ({ params }) => {
      sessions.get(params.sessionId)?.playing?.cancel();
      await shared.report({ type: 'cancel' });
    });
}
