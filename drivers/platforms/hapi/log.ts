// A session of HAPI in the normal form, from its state and its log of messages.
import { z } from 'zod';
import type { RecordedTask, RunRecord } from '../record.ts';

const requestSchema = z.object({ tool: z.string().optional(), status: z.string().optional() });
const requestsSchema = z.record(z.string(), requestSchema).nullish();

export const sessionSchema = z.object({
  active: z.boolean(),
  metadata: z.object({ lifecycleState: z.string().optional(), hostPid: z.number().optional() }).nullish(),
  agentState: z.object({ requests: requestsSchema, completedRequests: requestsSchema }).nullish(),
});

export const messageSchema = z.object({
  seq: z.number(),
  createdAt: z.number(),
  content: z.object({
    role: z.string(),
    content: z.object({
      type: z.string(),
      text: z.string().optional(),
      data: z.object({ type: z.string(), message: z.string().optional() }).optional(),
    }),
  }),
});

type Message = z.output<typeof messageSchema>;

function nameType({ content: { role, content } }: Message): string {
  return role === 'user'
    ? 'prompt'
    : `${content.type === 'event' ? 'event' : 'agent'}:${content.data?.type ?? content.type}`;
}

/** HAPI keeps no stop reason. It tells of a failure or an abort in a notice, and a "ready" ends the turn. */
function listTurns(messages: readonly Message[]): RecordedTask[] {
  const turns: RecordedTask[] = [];
  let [text, notices]: [string, string[]] = ['', []];
  for (const message of messages) {
    const [type, { content }] = [nameType(message), message.content];
    const open = turns.find(({ status }) => status === 'requested');
    if (type === 'prompt')
      turns.push({ id: `turn-${message.seq}`, kind: 'agent', status: 'requested', prompt: content.text });
    else if (!open) continue;
    else if (type === 'agent:message') open.value = { text: (text += content.data?.message ?? '') };
    else if (type === 'event:message') notices.push(content.data?.message ?? '');
    else if (type === 'event:ready') {
      const error = notices.find((notice) => notice.includes('prompt failed'));
      const status = notices.includes('Session aborted') ? 'cancelled' : error ? 'error' : 'resolved';
      Object.assign(open, { status, value: { text } }, error && { error });
      [text, notices] = ['', []];
    }
  }
  return turns;
}

function listApprovals({ agentState }: z.output<typeof sessionSchema>): RecordedTask[] {
  const all = Object.entries({ ...agentState?.requests, ...agentState?.completedRequests });
  return all.map(([id, { tool: prompt, status }]): RecordedTask => {
    const task = { id, kind: 'approval', prompt };
    if (status !== 'approved' && status !== 'denied')
      return { ...task, status: status ? 'cancelled' : 'requested' };
    return { ...task, status: 'resolved', value: { approved: status === 'approved' } };
  });
}

export function toRecord(session: z.output<typeof sessionSchema>, messages: readonly Message[]): RunRecord {
  const turns = listTurns(messages);
  const isBusy = turns.some(({ status }) => status === 'requested');
  const isArchived = session.metadata?.lifecycleState === 'archived';
  return {
    source: "the hub's log",
    state: isArchived ? 'completed' : !session.active ? 'halted' : isBusy ? 'waiting' : 'created',
    tasks: [...turns, ...listApprovals(session)],
    // An empty list would count as a journal that is missing.
    events:
      messages[0] &&
      messages.map((message) => ({
        seq: message.seq,
        type: nameType(message),
        recordedAt: new Date(message.createdAt).toISOString(),
        data: { text: message.content.content.text ?? message.content.content.data?.message },
      })),
  };
}
