// The whole lane runs in `npm test`. These are its prerequisites, its two endings and its teardown.
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer, request as send } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CreatedResources, removeCreated } from '../../drivers/platforms/kradle/created.ts';
import { pollUntil } from '../../drivers/core/poll.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { testSandbox } from '../../drivers/testing/sandbox.ts';
import { expectNoStackTrace, machine } from '../testing/cli.ts';
import { deploy } from '../testing/cluster.ts';

let stack: Awaited<ReturnType<typeof deploy>>;
beforeAll(async () => {
  stack = await deploy();
});
afterAll(() => stack.stop());

function start(org: string, grep: string, { cluster = {}, env = {} } = {}) {
  const host = machine();
  const running = host.cli(
    ['run', '--json', '--lane', 'cluster', '--config', stack.configFor(cluster), '--', `--grep=${grep}`],
    { ...stack.envFor(org), KUBE_CONFIG: undefined, ...env },
  );
  const result = async () => {
    const { exitCode, stdout, all } = await running;
    expectNoStackTrace(all);
    await host.expectNothingLeft();
    return { exitCode, ...JSON.parse(stdout) };
  };
  return { host, running, result };
}

const dispatched = (org: string) =>
  pollUntil({ reason: 'the dispatch', timeoutMs: 100_000 }, () =>
    stack
      .listResources(org)
      .find((name) => name.startsWith('kradle-agent-'))
      ?.replace('kradle-agent-', ''),
  );

test('without its URL, secret, org and kubeconfig the lane is blocked, and names them all', async () => {
  const env = Object.fromEntries(Object.keys(stack.envFor('')).map((name) => [name, '']));
  expect(await start('none', 'detail', { env }).result()).toMatchObject({
    exitCode: 3,
    failures: [
      { message: expect.stringMatching(/URL of kradle-web, the secret .*, an org of its own, a kubeconfig/) },
    ],
  });
});

test.each([
  [
    'a wrong secret',
    'wrong',
    { KRADLE_TEST_AUTH_SECRET: 'not-the-secret' },
    { exitCode: 1, failures: [{ check: 'create.session', class: 'auth-expired' }] },
  ],
  [
    "the org of the deployment's users",
    'admin',
    {},
    { exitCode: 2, failures: [{ message: expect.stringContaining('will not write to it or clean it') }] },
  ],
])('with %s, nothing is made', async (_, org, env, outcome) => {
  expect(await start(org, 'detail', { env }).result()).toMatchObject(outcome);
  expect(stack.listResources(org)).toEqual([]);
});

test("another cluster's kubeconfig is found out before anything is made that it could not remove", async () => {
  const env = { KUBECONFIG: path.join(writeFiles(tempDir(), { config: '' }), 'config') };
  expect(await start('split', 'detail', { env }).result()).toMatchObject({
    failures: [{ check: 'create.seed', fix: expect.stringContaining('same cluster') }],
  });
  expect(stack.listResources('split')).toEqual([]);
});

test("the cluster's own agent can end the run, and a neighbour's run in the org is left alone", async () => {
  writeFiles(stack.store, {
    'kradle-org-agent/agentdispatchruns/neighbour.json': {
      kind: 'AgentDispatchRun',
      metadata: { name: 'neighbour' },
      spec: { agentStack: 'theirs' },
    },
  });
  const { result } = start('agent', 'phases', { cluster: { endedBy: 'agent' } });
  await fetch(`${stack.url}/api/orgs/agent/agents/runs/${await dispatched('agent')}/callback`, {
    method: 'POST',
    body: '{"status":"completed"}',
  });
  const { exitCode, rehearsal, stages } = await result();
  expect(stages[2].warnings).toEqual([expect.stringContaining('endings are left out')]);
  expect([exitCode, rehearsal, stages[2].endedBy, stack.listResources('agent')]).toEqual([
    0,
    false,
    'agent',
    ['neighbour'],
  ]);
});

test('storeApproval stores an approval that the platform has lost, and the run says so', async () => {
  const listApprovals = () =>
    globSync('kradle-org-lossy/agentapprovals/*', { cwd: stack.store, absolute: true });
  const lossy = createServer((request, response) => {
    const { method, headers, url = '' } = request;
    const earlier = listApprovals();
    const forward = send(stack.url + url, { method, headers }, (answer) => {
      if (url.endsWith('/dispatch'))
        for (const file of listApprovals()) if (!earlier.includes(file)) rmSync(file);
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
    });
    request.pipe(forward);
  });
  await once(lossy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void lossy.close());
  const url = `http://127.0.0.1:${(lossy.address() as AddressInfo).port}`;
  // Only this test decides the approval that a dispatch asks for.
  const evidence = await start('lossy', 'gate: a gated', {
    cluster: { url, storeApproval: true },
  }).result();
  expect([evidence.exitCode, evidence.stages[1].doneForThePlatform]).toEqual([0, ['storeApproval']]);
  expect(JSON.stringify(evidence)).toContain('cluster.storeApproval hid a defect');
});

test.runIf(process.platform !== 'win32').each(['SIGINT', 'SIGKILL'] as const)(
  'after %s the org is as it was',
  async (signal) => {
    const org = signal.toLowerCase();
    // No agent comes, so the run waits.
    const { host, running } = start(org, 'phases', { cluster: { endedBy: 'agent' } });
    await dispatched(org);
    running.kill(signal);
    await running;
    await pollUntil({ reason: 'the teardown', timeoutMs: 60_000 }, () => readdirSync(host.tmp).length === 0);
    expect(stack.listResources(org)).toEqual([]);
  },
);

test('what the cluster put into another org is reported, and not removed', async () => {
  const { tempRoot, tracer } = await testSandbox();
  writeFiles(stack.store, {
    'kradle-org-theirs/agentdispatchruns/strayed.json': {},
    'kradle-org-ours/agentstacks/own.json': {},
  });
  const created = new CreatedResources(tempRoot, { ...stack.kube, org: 'ours', timeoutMs: 60_000 });
  await created.note('AgentStack', 'own');
  await created.note('AgentDispatchRun', 'strayed', 'kradle-org-theirs');
  await expect(removeCreated(created.file, tempRoot, tracer)).rejects.toThrow(
    "strayed in kradle-org-theirs. That is not the lane's own org",
  );
  expect([stack.listResources('ours'), stack.listResources('theirs')]).toEqual([[], ['strayed']]);
});
