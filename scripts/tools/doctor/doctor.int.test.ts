import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { freePort } from '../../../drivers/core/sandbox/loopback.ts';
import { bearer } from '../../../drivers/install/registry/guarded.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { monorepo } from '../../../drivers/testing/monorepo.ts';
import { expectNoStackTrace, machine, platformCopy } from '../../testing/cli.ts';
import { inProcessMachine, type Machine } from '../../testing/in-process.ts';
import { TOKEN } from '../../testing/registry.ts';

async function doctor(args: string[], env = {}, user: Machine = inProcessMachine()) {
  const { exitCode, stdout, all } = await user.cli(['doctor', '--json', ...args], env);
  await user.expectNothingLeft();
  expectNoStackTrace(all);
  const problems: Record<string, string> = {};
  for (const { name, checks } of JSON.parse(stdout).sections)
    for (const { name: check, problem } of checks.filter((one: { problem?: object }) => one.problem)) {
      expect(problem.fix, problem.message).toBeTruthy();
      problems[`${name} ${check}`] = problem.message;
    }
  return { exitCode, problems, all };
}

function writeExecutable(dir: string, name: string, code: string) {
  const file = path.join(dir, os.binFileName(name));
  writeFileSync(file, os.shim([process.execPath, '--eval', code, '--']), { mode: 0o755 });
  return file;
}

const saying = (messages: Record<string, string>) =>
  Object.fromEntries(Object.entries(messages).map(([name, text]) => [name, expect.stringContaining(text)]));

test('a lane that the config does not name is told of, and blocks only when asked for', async () => {
  const env = { ANTHROPIC_API_KEY: '', KRADLE_E2E_URL: '' };
  const all = await doctor(['--demo'], env);
  const cluster = await doctor(['--demo', '--lane', 'cluster'], env);
  expect([all.exitCode, Object.keys(all.problems)]).toEqual([
    0,
    ['product-live registry', 'product-live credential', 'cluster access'],
  ]);
  expect([cluster.exitCode, Object.keys(cluster.problems)]).toEqual([3, ['cluster access']]);
});

test('all that blocks a lane is told at once, and no script is run', async () => {
  const dir = monorepo({
    a: { main: 'dist/index.js', scripts: { build: 'tsc' }, dependencies: { third: '1', '@acme/b': '1' } },
    b: { scripts: { prepack: 'echo > ran' } },
  });
  const { config } = platformCopy({
    workspace: dir,
    scopes: ['@acme'],
    packages: ['@acme/a'],
    observer: { package: '@acme/a', command: ['a'] },
    consoleWeb: undefined,
    cluster: undefined,
    node: '>=99',
    testDir: dir,
    install: { registry: `http://127.0.0.1:${await freePort()}/` },
  });
  writeFiles(dir, { 'node_modules/@playwright/test/package.json': { version: '1.0.0' } });
  const old = tempDir();
  writeExecutable(old, 'npm', "console.log('9.9.9')");
  const { exitCode, problems } = await doctor(['--config', config, '--lane', 'product-mock'], {
    PLATFORM_E2E_BROWSER: path.join(dir, 'none'),
    PATH: [old, process.env.PATH].join(path.delimiter),
  });
  expect(problems).toEqual(
    saying({
      'general npm': 'npm 9.9.9 is too old',
      'product-mock node': 'needs Node >=99',
      'product-mock browser': 'does not exist',
      'product-mock specs': 'another copy of Playwright',
      'product-mock packages': 'not built',
      'product-mock registry': 'cannot be reached (ECONNREFUSED)',
    }),
  );
  expect([exitCode, existsSync(path.join(dir, 'packages/b/ran'))]).toEqual([3, false]);
});

test('a broken config is a usage error, beside what else is wrong', async () => {
  const { config } = platformCopy({ scopez: [] });
  const { exitCode, problems } = await doctor(['--config', config], { TMPDIR: '/no/such', TEMP: '/no/such' });
  expect([exitCode, problems]).toEqual([
    2,
    saying({ 'general temp folder': 'does not exist', 'general config': 'scopez: unknown field' }),
  ]);
});

test("the registry is asked whether it takes the token, and no credential's value is shown", async () => {
  const registry = await decoyRegistry({ refuse: bearer(TOKEN) });
  registry.publish('@e2e-reference/orchestrator');
  const { config } = platformCopy({ install: { mode: 'routed', routed: { registry: registry.url } } });
  const env = { ARTIFACT_REGISTRY_TOKEN: TOKEN };
  const key = 'canary-key-0123456789';
  const args = ['--config', config, '--lane', 'product-live'];
  const ask = (more = {}) => doctor(args, { ...env, HARNESS_CLAUDE_CODE_API_KEY: key, ...more }, machine());
  const [good, refused] = await Promise.all([ask(), ask({ ARTIFACT_REGISTRY_TOKEN: 'an-expired-token' })]);
  expect([good.exitCode, good.all]).toEqual([
    0,
    expect.stringContaining('HARNESS_CLAUDE_CODE_API_KEY is set'),
  ]);
  expect(refused.problems).toEqual(saying({ 'product-live release': 'HTTP 401' }));
  for (const value of [key, TOKEN, 'an-expired-token']) expect(good.all + refused.all).not.toContain(value);
});

test('the cluster must answer, on the web and through kubectl', async () => {
  const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const ask = (port: number, kubectl: string) => {
    const cluster = {
      url: `http://127.0.0.1:${port}`,
      org: 'e2e',
      kubectl: writeExecutable(tempDir(), 'kubectl', kubectl),
    };
    return doctor(['--config', platformCopy({ cluster }).config, '--lane', 'cluster'], {
      KRADLE_TEST_AUTH_SECRET: 'a-secret-0123456789',
      KUBECONFIG: '',
      KUBE_CONFIG: btoa('apiVersion: v1'),
    });
  };
  const up = await ask((server.address() as AddressInfo).port, '');
  const down = await ask(await freePort(), "console.error('Unauthorized'); process.exit(1)");
  expect([up.exitCode, down.exitCode]).toEqual([0, 3]);
  expect(down.problems).toEqual(
    saying({ 'cluster kradle-web': 'ECONNREFUSED', 'cluster kubernetes': 'Unauthorized' }),
  );
});

test('a bin that the config names must be in one of the packages', async () => {
  const harness = { command: ['absent', '{agent}', '{prompt}'], agent: 'acp-agent', protocol: 'acp' };
  const { config } = platformCopy({ dispatch: { via: 'harness-cli', harness } });
  const { exitCode, problems } = await doctor(['--config', config, '--lane', 'product-mock']);
  expect([exitCode, problems]).toEqual([
    3,
    saying({ 'product-mock packages': 'dispatch.harness.command names the bin "absent", which none' }),
  ]);
});

test('a platform with no harness and no cluster gets no advice on them', async () => {
  const { all } = await doctor(['--config', ownFile('examples/job-queue/platform.config.ts')]);
  expect(all).toContain('product-mock');
  expect(all).not.toMatch(/claude|kradle/i);
});
