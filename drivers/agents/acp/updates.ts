import type { SessionNotification, SessionUpdate } from '@agentclientprotocol/sdk';
import type { Frame } from './frame.ts';

export function notificationOf({ method, params }: Frame): SessionNotification | undefined {
  return method === 'session/update' ? (params as SessionNotification) : undefined;
}

/** What the agent says to the user, without its thoughts and tool calls. */
export function textOf(update: SessionUpdate): string {
  return update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text'
    ? update.content.text
    : '';
}

/** The gate that a real agent, or a recording of one, stands at once it has begun to work. */
export const MID_TURN = 'mid-turn';

export function isWork({ sessionUpdate }: SessionUpdate): boolean {
  return ['agent_message_chunk', 'agent_thought_chunk', 'tool_call'].includes(sessionUpdate);
}
