import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import { tempRootAt } from '../../core/sandbox/temp-root.ts';
import { tempDir, writeFiles } from '../../testing/files.ts';
import type { Cli } from '../cli.ts';
import type { AgentCommand, DriverContext } from '../driver.ts';
import { launcherSchema } from './launcher.ts';
import { babysitterPlugin } from './plugin.ts';
import { babysitter } from './presets.ts';

const agent: AgentCommand = {
  path: 'unused',
  argv: ['node', 'tap.js'],
  native: { id: 'codex', bin: 'codex', env: { HOME: 'of the harness' } },
};

async function open(result: object = {}) {
  const sandbox = await Sandbox.create(tempRootAt(tempDir()));
  const workspace = writeFiles(tempDir(), { 'artifacts/generated-plugins/a': 'built' });
  const call = vi.fn<(...call: Parameters<Cli['exec']>) => Promise<object>>(() =>
    Promise.resolve({ code: 0, stdout: 'Hi\n', ...result }),
  );
  const cli = { exec: call, text: call } as unknown as Cli;
  const context = { sandbox, project: sandbox.project, cli, jsonFile: () => Promise.resolve('value.json') };
  const launcher = launcherSchema.parse(babysitter.dispatch.launcher);
  const settings = { launcher, harness: 'codex', bin: 'babysitter', runsDir: 'runs', workspace };
  const plugin = babysitterPlugin(
    { ...settings, plugin: launcher.plugin ?? expect.unreachable() },
    context as unknown as DriverContext,
  );
  return { plugin, call, cli, sandbox };
}

test("the launcher gets the prompt as it is, the harness's HOME, and the harness's arguments last", async () => {
  const { plugin, call, cli, sandbox } = await open();
  expect(await plugin.launch({ prompt: 'Say {session}', agent, cli })).toEqual({ ok: true, text: 'Hi' });
  const [bin, args = [], options] = call.mock.calls[0] ?? [];
  expect([bin, ...args].join(' ')).toMatch(
    /^adapters launch codex --prompt Say \{session\} .*--session-id [\da-f-]{36} .*--yolo -- --skip-git-repo-check --\S+hook-trust$/,
  );
  expect(options?.env).toMatchObject({
    HOME: 'of the harness',
    BABYSITTER_RUNS_DIR: path.join(sandbox.project, 'runs'),
  });
});

test('a launcher that fails is reported with its last words', async () => {
  const { plugin, cli } = await open({ code: 2, stderr: 'Starting\nUnknown harness\n' });
  expect(await plugin.launch({ prompt: 'Hi', agent, cli })).toMatchObject({
    ok: false,
    reason: 'it exited with 2: Unknown harness',
  });
});

test("the installer finds the plugin's files in the project, where they are not stray", async () => {
  const { plugin, call, sandbox } = await open();
  await plugin.install(agent);
  expect(readFileSync(path.join(sandbox.project, 'artifacts/generated-plugins/a'), 'utf8')).toBe('built');
  expect(sandbox.allows('project/artifacts/generated-plugins/a')).toBe(true);
  expect(call.mock.lastCall?.[1]?.[0]).toContain(sandbox.project);
});

test('the steps end the turn between the task and its result', async () => {
  const steps = await (await open()).plugin.listSteps('one-task.mjs', {});
  expect(steps.map((step) => ('run' in step ? /\w+:\w+/.exec(step.run)?.[0] : 'stop'))).toEqual([
    ...['run:create', 'run:iterate', 'stop'],
    ...['task:post', 'run:iterate', 'stop'],
  ]);
});
