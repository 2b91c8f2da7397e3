// Real harnesses on the scripted model. `npm run test:slow` tries Claude Code, and `npm run test:harnesses` all four.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HARNESSES } from '../../drivers/agents/harnesses/presets.ts';
import { ownFile } from '../../drivers/core/own-files.ts';
import { machine } from '../testing/cli.ts';

const all = process.env.npm_lifecycle_event === 'test:harnesses';
const ids = HARNESSES.filter(({ id, status }) => (all ? status === 'rehearsed' : id === 'claude-code')).map(
  ({ id }) => id,
);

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
