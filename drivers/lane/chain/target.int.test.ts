// The chain on small drivers of the config's own.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AcpClient } from '../../agents/acp/client.ts';
import { resolveConfig, selectLane } from '../../config/resolve.ts';
import { CheckFailure, Refusal } from '../../core/errors.ts';
import type { PlatformDriver } from '../../platforms/driver.ts';
import { writeFiles } from '../../testing/files.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { Agent } from './agent.ts';
import { requireRefusal } from './guards.ts';
import { Orchestrator } from './orchestrator.ts';
import { Target } from './target.ts';

async function open(driver: PlatformDriver) {
  const { sandbox, results } = await testSandbox();
  const stages = ['install', 'create', 'dispatch', 'journal', 'teardown'];
  const settings = { name: 'x', workspace: '.', scopes: ['@x'], packages: ['@x/hub'], stages, driver };
  const config = selectLane(resolveConfig(settings, '/platform.config.ts'), 'product-mock');
  const server =
    "require('http').createServer((_, reply) => reply.end('hub')).listen(process.argv[2], '127.0.0.1');";
  writeFiles(sandbox.prefix, { '@x/hub/server.cjs': server });
  const target = new Target({
    config,
    sandbox,
    installation: { prefix: sandbox.prefix, modules: sandbox.prefix },
  });
  onTestFinished(() => target[Symbol.asyncDispose]());
  return { target, results, orchestrator: new Orchestrator(target), agent: new Agent(target) };
}

const least = { create: () => ({ id: 'one' }), record: () => ({ state: 'created' as const }) };

test("a platform's server and its one agent last over several turns, and each report is held to the agent's receipts", async () => {
  let url = '';
  const { target, orchestrator, agent } = await open({
    capabilities: ['turns'],
    async start({ serve, agent: provideAgent, sandbox }) {
      url = await serve('the hub', { package: '@x/hub', command: ['node', 'server.cjs', '{port}'] });
      const child = sandbox.spawn([(await provideAgent()).path], { piped: true });
      const client = new AcpClient(child, sandbox, { timeoutMs: 60_000, stopMs: 3000 });
      await client.initialize();
      const prompt = async (_run: unknown, text: string) => {
        const said = (await client.prompt(await client.newSession(), text)).text;
        return { ok: true as const, text: text === 'third' ? said.slice(1) : said };
      };
      return { ...least, turns: { prompt }, [Symbol.asyncDispose]: () => client[Symbol.asyncDispose]() };
    },
  });
  const run = await orchestrator.createRun('chat');
  expect(await (await fetch(url)).text()).toBe('hub');

  const reports = [await agent.prompt(run, 'first'), await agent.prompt(run, 'second')];
  expect(agent.answers).toHaveLength(2);
  expect(reports).toEqual(agent.answers.map((text) => ({ ok: true, text })));
  await expect(agent.prompt(run, 'third')).rejects.toThrow('the platform did not pass on what it said');
  await expect(agent.dispatch(run)).rejects.toThrow('agent.dispatch needs the capability "steps"');

  await target[Symbol.asyncDispose]();
  await expect(fetch(url)).rejects.toThrow();
});

test.each([
  [{ status: 'error', error: 'boom' }, undefined],
  [{ status: 'error' }, undefined],
  [{ status: 'error', error: undefined }, /does not hold what was posted/],
  [{ status: 'error', error: 'other' }, /does not hold what was posted/],
  [{ status: 'resolved' }, /does not hold what was posted/],
])('a posted error is held against a record that has %j', async (stored, message) => {
  const task = { id: 'a', kind: 'agent' };
  const pending = [task];
  const { orchestrator } = await open({
    capabilities: ['steps'],
    start: () => ({
      ...least,
      record: () => ({ state: 'created', tasks: [{ ...task, ...stored }] }) as never,
      steps: {
        iterate: () => ({ status: 'failed', tasks: [] }),
        pending: () => pending,
        post: () => pending.pop(),
      },
    }),
  });
  const error = { name: 'Error', message: 'boom' };
  const posted = orchestrator.post(await orchestrator.createRun('x'), 'a', { status: 'error', error });
  await (message ? expect(posted).rejects.toThrow(message) : expect(posted).resolves.toBeUndefined());
});

test('a platform may be a frozen class instance with private fields', async () => {
  class Queue {
    #id = 'private';
    create() {
      return { id: this.#id };
    }
    record = least.record;
  }
  const { orchestrator } = await open({ capabilities: [], start: () => Object.freeze(new Queue()) });
  expect(await orchestrator.createRun('x')).toMatchObject({ id: 'private' });
});

test.each([
  [[], () => undefined, /driver\.start gave no platform/],
  [[], () => JSON.parse('{'), /driver\.start threw/],
  [[], () => ({ create: least.create }), /record: is missing/],
  [['replay'], () => least, /capabilities has "replay", but the platform/],
  [[], () => ({ ...least, restart: () => undefined }), /has "restart", but driver\.capabilities does not/],
  [['steps'], () => ({ ...least, steps: { iterate: least.create } }), /steps\.pending: is missing/],
  [[], () => ({ ...least, create: () => 'one' }), /driver\.create gave a result of the wrong shape/],
  [[], () => ({ ...least, create: () => ({ id: 'one', dir: 'absent' }) }), /there is no folder .*absent/],
  [[], () => ({ ...least, record: () => ({ state: 'done' }) }), /driver\.record .* wrong shape: state/],
])('a faulty driver is named: case %#', async (capabilities, start, message) => {
  const { orchestrator } = await open({ capabilities, start } as never);
  await expect(orchestrator.createRun('x').then((run) => orchestrator.record(run))).rejects.toThrow(message);
});

/** A platform whose run is one file with one task, which waits until the file holds a value. */
async function openFileRun(kind: string, capabilities: PlatformDriver['capabilities']) {
  const opened = await open({
    capabilities,
    start({ project }) {
      const file = path.join(project, 'run.json');
      const read = () => JSON.parse(readFileSync(file, 'utf8'));
      const write = (stored: object) => writeFileSync(file, JSON.stringify(stored));
      const pending = () => (read().value === undefined ? [{ id: 'a', kind }] : []);
      const decide = (approved: boolean) => (_run: unknown, _id: string, comment?: string) =>
        write({ value: { approved }, comment: comment?.slice(0, 5) });
      return {
        create: () => (write({}), { id: 'one', dir: file }),
        record: () => ({
          state: 'waiting',
          tasks: [
            {
              id: 'a',
              kind,
              status: pending().length > 0 ? 'requested' : 'resolved',
              ...read(),
              locked: undefined,
            },
          ],
        }),
        steps: {
          iterate() {
            if (read().locked) throw new Refusal('It is locked.');
            return { status: 'waiting', tasks: pending() };
          },
          pending,
          post: () => undefined,
        },
        approvals: {
          approve: decide(true),
          ...(capabilities.includes('rejections') && { reject: decide(false) }),
        },
      };
    },
  });
  return { ...opened, run: await opened.orchestrator.createRun('x') };
}

test.each<[string, string, Error | undefined, string | undefined]>([
  ['a refusal', '{}', new Refusal('No.'), undefined],
  ['a success', '{}', undefined, 'The platform accepts it.'],
  ['a success that changes the run', '{"value":1}', undefined, "accepts it, which changes the run's"],
  ['a refusal that changes the run', '{"value":1}', new Refusal('No.'), 'refuses it, but changes'],
  ['a refusal that leaves a lock', '{"locked":true}', new Refusal('No.'), 'cannot go on after it'],
  ['a hang', '{}', new CheckFailure('It did not end.'), 'It did not end.'],
])('a wrong command that ends in %s is judged on a copy', async (_, stored, error, message) => {
  const { run } = await openFileRun('agent', ['steps', 'approvals']);
  const judged = requireRefusal(run, 'it', (_platform, { dir }) => {
    writeFileSync(dir, stored);
    if (error) throw error;
  });
  await (message ? expect(judged).rejects.toThrow(message) : expect(judged).resolves.toBeUndefined());
  expect(readFileSync(run.dir, 'utf8')).toBe('{}');
});

test('a decision is never the opposite of what the test wrote, and its comment is held against the record', async () => {
  const { orchestrator, run } = await openFileRun('approval', ['steps', 'approvals', 'rejections']);
  await expect(orchestrator.approve(run, { approved: false } as never)).rejects.toThrow(
    'orchestrator.reject(run)',
  );
  expect(await orchestrator.pending(run)).toHaveLength(1);
  await expect(orchestrator.reject(run, { comment: 'Too long.' })).rejects.toThrow(
    'does not hold the comment',
  );
  expect((await orchestrator.record(run)).tasks).toMatchObject([{ value: { approved: false } }]);
});

test('a rejection or a comment on a platform without them is a usage error, and decides nothing', async () => {
  const { orchestrator, run } = await openFileRun('approval', ['steps', 'approvals']);
  await expect(orchestrator.reject(run)).rejects.toThrow('needs the capability "rejections"');
  await expect(orchestrator.approve(run, { comment: 'Fine' })).rejects.toThrow('with a comment needs');
  expect(await orchestrator.pending(run)).toHaveLength(1);
});

test('a run that asks for ever is given up', async () => {
  const { orchestrator } = await open({
    capabilities: ['steps'],
    start: () => ({
      ...least,
      steps: {
        iterate: () => ({ status: 'waiting', tasks: [{ id: 'a', kind: 'agent' }] }),
        pending: () => [],
        post: () => undefined,
      },
    }),
  });
  const driven = orchestrator.drive(await orchestrator.createRun('x'), () => ({ status: 'ok', value: 1 }));
  await expect(driven).rejects.toThrow('still asks for results after 100 iterations');
});
