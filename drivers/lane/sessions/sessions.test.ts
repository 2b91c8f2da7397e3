// The checks on sessions, against a platform in memory that plays the agent's part too.
import { expect, onTestFinished, test } from 'vitest';
import type { Receipt } from '../../agents/mock/control.ts';
import { resolveConfig, selectLane } from '../../config/resolve.ts';
import type { Platform } from '../../platforms/driver.ts';
import type { RecordedTask, RunState } from '../../platforms/record.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { laneChecks } from '../applicable.ts';
import { readRecord } from '../chain/record.ts';
import { Target } from '../chain/target.ts';
import { requireConversation } from './conversation.ts';
import type { Session } from './session.ts';
import { Sessions } from './sessions.ts';

type Flaw =
  'answer' | 'prompt' | 'shared' | 'always' | 'unasked' | 'deaf' | 'zombie' | 'orphan' | 'forgets' | 'mute';

const lane = (settings: object) =>
  selectLane(resolveConfig({ tarballs: '.', ...settings }, '/platform.config.ts'), 'product-mock');

async function open(flaw?: Flaw) {
  const stored = new Map<
    string,
    { state: RunState; tasks: RecordedTask[]; agent: { alive: boolean; kill(): void } }
  >();
  const find = (id: string) => stored.get(id) ?? expect.unreachable();
  const tell = async (id: string, receipt: Receipt) =>
    (await target.switchboard()).route(receipt, {
      agent: find(id).agent,
      session: flaw === 'shared' ? 'one' : id,
    });
  const settle = (id: string, kind: string, change: Partial<RecordedTask>) =>
    Object.assign(find(id).tasks.findLast((task) => task.kind === kind) ?? {}, change);
  const answer = async (id: string) => {
    await tell(id, { type: 'end', stopReason: 'end_turn', text: 'Hello' });
    settle(id, 'agent', { status: 'resolved', value: { text: flaw === 'answer' ? 'Helo' : 'Hello' } });
  };
  const platform: Platform = {
    create() {
      const id = `s${stored.size}`;
      const agent = {
        alive: true,
        kill() {
          agent.alive = false;
          settle(id, 'agent', { status: 'error', error: 'It died.' });
          if (flaw !== 'zombie') find(id).state = 'failed';
        },
      };
      stored.set(id, { state: 'created', tasks: [], agent });
      return { id };
    },
    record: ({ id }) => structuredClone({ state: find(id).state, tasks: find(id).tasks }),
    turns: {
      isReady: () => true,
      async prompt({ id }, text) {
        const { tasks, agent } = find(id);
        tasks.push({
          id: `t${tasks.length}`,
          kind: 'agent',
          status: agent.alive ? 'requested' : 'error',
          prompt: flaw === 'prompt' ? `${text}!` : text,
          error: 'It died.',
        });
        if (!agent.alive) return undefined;
        await tell(id, { type: 'prompt', text });
        if (text === 'ask') tasks.push({ id: 'request', kind: 'approval', status: 'requested' });
        if (flaw === 'unasked') await tell(id, { type: 'call', step: 'permission', outcome: 'allow' });
        if (text === 'wait') void tell(id, { type: 'gate', name: 'mid-turn' });
        if (text === 'ask' || text === 'wait') return undefined;
        await answer(id);
        return flaw === 'prompt' ? { ok: true, text: 'Hello' } : undefined;
      },
      async cancel({ id }) {
        if (flaw !== 'deaf') await tell(id, { type: 'cancel' });
        await tell(id, { type: 'end', stopReason: 'cancelled', text: '' });
        settle(id, 'agent', { status: 'cancelled' });
      },
      close: ({ id }) =>
        Object.assign(Object.assign(find(id), { state: 'completed' }).agent, { alive: flaw === 'orphan' }),
    },
    approvals: {
      async approve({ id }) {
        settle(id, 'approval', { status: 'resolved', value: { approved: true } });
        await tell(id, {
          type: 'call',
          step: 'permission',
          outcome: flaw === 'always' ? 'allow-always' : 'allow',
        });
        await answer(id);
      },
    },
    restart: () => flaw === 'forgets' && find('s0').tasks.splice(0),
    async oneShot(text) {
      await tell('s0', { type: 'prompt', text });
      return { ok: false, reason: flaw === 'mute' ? '' : 'It died.' };
    },
  };
  const { sandbox } = await testSandbox();
  const config = lane({
    ...{
      name: 'memory',
      packages: ['memory'],
      stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
    },
    driver: { capabilities: ['turns', 'approvals', 'restart', 'oneShot'], start: () => platform },
  });
  // The platform acts within each call, so the first look at it decides.
  Object.assign(config.timeouts, { uiMs: 0, stopMs: 0 });
  const target: Target = new Target({
    config,
    sandbox,
    installation: { prefix: sandbox.prefix, modules: sandbox.prefix },
  });
  onTestFinished(() => target[Symbol.asyncDispose]());
  return new Sessions(target);
}

const holds = async (session: Session) => requireConversation(await readRecord(session), session.turns);

async function doEverything(sessions: Sessions) {
  const first = await sessions.openAndPrompt('first');
  await holds(first);
  const second = await sessions.open();
  await second.prompt('second');
  const asking = await second.start('ask');
  await asking.decide(true);
  await asking.finish();
  const cancelled = await second.start('wait');
  await cancelled.reached('mid-turn');
  await cancelled.cancel();
  await sessions.restart();
  await second.close();
  const killed = await first.start('wait');
  await killed.reached('mid-turn');
  killed.kill();
  await killed.finish();
  await sessions.promptOnce('once');
  return [await holds(second), await first.requireAnswerOrEnd('a kill')];
}

test('a sound platform takes every check', async () => {
  expect(await doEverything(await open())).toEqual([
    'the record holds 3 turns',
    'the session has ended after a kill',
  ]);
});

test.each<[Flaw, string]>([
  ['answer', 'did not pass on what it said'],
  ['prompt', "does not hold the session's prompts"],
  ['shared', 'two sessions went to one session of the agent'],
  ['always', 'The agent got "allow-always" where "allow" was decided.'],
  ['unasked', 'a request that nobody had decided'],
  ['deaf', 'The cancel never reached the agent.'],
  ['forgets', 'the history is not whole'],
  ['orphan', 'The agent is still running'],
  ['mute', 'gave no reason'],
  ['zombie', 'the session looks alive'],
])('the flaw "%s" is found', async (flaw, message) => {
  await expect(doEverything(await open(flaw))).rejects.toThrow(message);
});

test('a preset and a source are a whole config, and the checks follow from the driver', () => {
  const [hapi, acpx] = ['hapi', 'acpx'].map((preset) => laneChecks(lane({ preset }), {}));
  expect(hapi).toMatchObject({
    'ui.prompt': true,
    'journal.restart': true,
    'ui.start': 'the only UI is the page of a session',
  });
  expect(acpx).toMatchObject({ 'dispatch.one-shot': true, 'journal.restart': 'acpx has no server' });
  expect(
    laneChecks(lane({ preset: 'acpx', notApplicable: { 'dispatch.cancel': 'no' } }), {})['dispatch.cancel'],
  ).toBe('no');
});

test('a wrong page or driver module is named', () => {
  expect(() => lane({ preset: 'hapi', sessionPage: { runPath: '/{id}' } })).toThrow('sessionPage.readRun');
  const consoleWeb = { package: '@twsxtd/hapi', command: ['hapi'], sessions: './absent.js' };
  expect(() => laneChecks(lane({ preset: 'hapi', consoleWeb }), {})).toThrow(
    /consoleWeb.sessions: .*absent.js could not be loaded/,
  );
});
