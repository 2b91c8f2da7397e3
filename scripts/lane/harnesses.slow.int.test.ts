// Real harnesses on the scripted model. `npm run test:slow` tries Claude Code, and `npm run test:harnesses` four.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ownFile } from '../../drivers/core/own-files.ts';
import { machine, platformCopy } from '../testing/cli.ts';

const all = process.env.npm_lifecycle_event === 'test:harnesses';
const ids = all ? ['claude-code', 'codex', 'opencode', 'gemini'] : ['claude-code'];

describe.each(ids)('%s', (id) => {
  const rehearsed = ['--harness', id, '--rehearse', '--cache', ownFile('.cache')];

  test.each([
    ['401', 'auth-expired'],
    ['429', 'quota-exhausted'],
  ])('a %s is %s', async (status, cause) => {
    const host = machine();
    const { exitCode, stdout } = await host.cli([
      'run',
      '--demo',
      '--json',
      ...rehearsed,
      '--refuse',
      status,
      '--',
      '--grep=replay',
    ]);
    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({
      exitCode: 1,
      rehearsal: true,
      failures: [{ stage: 'dispatch', class: cause }],
    });
    await host.expectNothingLeft();
  });

  let live: string[] = [];
  const runHappyPath = async (host: ReturnType<typeof machine>, ...args: string[]) => {
    const { verdict, failures, stages } = JSON.parse(
      (await host.cli(['run', '--demo', '--json', ...args, '--', '--grep=happy'])).stdout,
    );
    expect({ verdict, failures }).toEqual({ verdict: 'passed', failures: [] });
    await host.expectNothingLeft();
    return [stages[2].agent, stages[3].replayed];
  };

  test('the live lane takes a run to its end', async () => {
    const [agent, shape] = await runHappyPath(machine(), ...rehearsed);
    expect([agent, shape.length]).toEqual([id, 4]);
    live = shape;
  });

  test('a recording, replayed in the mock lane, gives the journal of the live lane above', async () => {
    const host = machine();
    expect(await host.cli(['record', ...rehearsed, '--out', 'turn.json'])).toMatchObject({ exitCode: 0 });
    expect(readFileSync(path.join(host.cwd, 'turn.json'), 'utf8')).not.toMatch(/pe2e-|dummy-|toolu_|"call_/);
    expect(await runHappyPath(host, '--transcript', 'turn.json')).toEqual(['mock', live]);
  });
});

test.each([
  ['installs no plugin', 'harness-cli/cli.js', 'installPlugin(agent);', '', /no word of the stop hook/],
  [
    'records a block and sends none',
    'sdk/hook.js',
    '{ decision, reason:',
    '{ reason:',
    /did not ask its model/,
  ],
])('bp-bridged-hooks fails on a platform that %s', async (_, name, find, replace, message) => {
  const { dir, config } = platformCopy();
  const file = path.join(dir, 'packages', name);
  writeFileSync(file, readFileSync(file, 'utf8').replace(find, replace));
  const { exitCode, stdout } = await machine().cli([
    ...['run', '--config', config, '--json', '--rehearse', '--mode', 'tarball', '--cache', ownFile('.cache')],
    ...['--dispatch-mode', 'bp-bridged-hooks', '--', '--grep=the stop hook keeps'],
  ]);
  expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({
    exitCode: 1,
    failures: [{ check: 'dispatch.agent', message: expect.stringMatching(message) }],
  });
});
