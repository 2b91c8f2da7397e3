import { expect, test } from 'vitest';
import { toRecord } from './log.ts';

const user = (text: string) => ({ role: 'user', content: { type: 'text', text } });
const said = (message: string) => ({
  role: 'agent',
  content: { type: 'codex', data: { type: 'message', message } },
});
const event = (type: string, message?: string) => ({
  role: 'agent',
  content: { type: 'event', data: { type, message } },
});
const log = (...contents: ReturnType<typeof user | typeof event>[]) =>
  contents.map((content, index) => ({ seq: index + 1, createdAt: 0, content }));

test('a "ready" ends a turn, as the notices before it say', () => {
  const { state, tasks } = toRecord(
    { active: true },
    log(
      ...[user('a'), said('1'), said('2'), event('ready')],
      ...[user('b'), event('message', 'Session aborted'), said('half'), event('ready')],
      ...[user('c'), event('message', 'DSH prompt failed: no'), event('ready')],
      ...[event('message', 'Session aborted'), user('d')],
    ),
  );
  expect(state).toBe('waiting');
  expect(tasks).toMatchObject([
    { prompt: 'a', status: 'resolved', value: { text: '12' } },
    { prompt: 'b', status: 'cancelled', value: { text: 'half' } },
    { prompt: 'c', status: 'error', error: 'DSH prompt failed: no' },
    { prompt: 'd', status: 'requested' },
  ]);
});

test('requests are approvals, and an archived session is completed', () => {
  const agentState = {
    requests: { a: {} },
    completedRequests: { b: { status: 'denied' }, c: { status: 'canceled' } },
  };
  expect(toRecord({ active: false, metadata: { lifecycleState: 'archived' }, agentState }, [])).toMatchObject(
    {
      state: 'completed',
      events: undefined,
      tasks: [
        { status: 'requested' },
        { status: 'resolved', value: { approved: false } },
        { status: 'cancelled' },
      ],
    },
  );
});
