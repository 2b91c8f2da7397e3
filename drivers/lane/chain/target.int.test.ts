// A driver of the config's own, on a platform that keeps sessions: it has a server, starts the agent, and has no steps.
import { expect, onTestFinished, test } from 'vitest';
import { AcpClient } from '../../agents/acp/client.ts';
import { resolveConfig, selectLane } from '../../config/resolve.ts';
import type { PlatformDriver } from '../../platforms/driver.ts';
import { writeFiles } from '../../testing/files.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { Agent } from './agent.ts';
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
