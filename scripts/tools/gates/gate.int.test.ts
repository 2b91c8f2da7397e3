import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UsageError } from '../../../drivers/core/errors.ts';
import { os } from '../../../drivers/core/os/index.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll } from '../../../drivers/testing/monorepo.ts';
import { gateCommand } from '../../cli/gate.ts';
import { planRun } from '../../lane/plan.ts';
import { recorded } from '../../lane/recorded.ts';
import { broke, concluded, played } from '../../report/testing/runs.ts';
import { machine } from '../../testing/cli.ts';
import { iso, LANE, nights, supportMatrix, TWIN } from '../../testing/ledger.ts';
import { absence, openLedger } from './ledger.ts';

/** A checkout with a remote, in a scheduled workflow run. The gates run in this process, which moves into it. */
function repository() {
  const host = machine();
  const origin = tempDir();
  commitAll(
    writeFiles(host.cwd, {
      'e2e-tests/harness-os-support.json': supportMatrix(),
      'e2e-tests/quarantine.json': { schemaVersion: 1, entries: [] },
    }),
  );
  execaSync('git', ['init', '--quiet', '--bare', origin]);
  execaSync('git', ['remote', 'add', 'origin', origin], { cwd: host.cwd });
  const env = {
    GITHUB_RUN_ID: '42',
    GITHUB_EVENT_NAME: 'schedule',
    GITHUB_STEP_SUMMARY: path.join(host.cwd, 'summary'),
    GITHUB_OUTPUT: path.join(host.cwd, 'output'),
  };
  for (const [name, value] of Object.entries({ ...host.env, ...env })) vi.stubEnv(name, value);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const before = process.cwd();
  process.chdir(host.cwd);
  onTestFinished(() => {
    process.chdir(before);
    process.exitCode = undefined;
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  const gate = async (args: string[]) => {
    write.mockClear();
    await gateCommand().parseAsync(args, { from: 'user' });
    return { exitCode: process.exitCode, stdout: write.mock.calls.map(([text]) => text).join('') };
  };
  return { host, origin, env, gate };
}

test('a night goes from its plan, through a re-run and a lane that left nothing, into the branch, and blocks a release', async () => {
  const { origin, env, gate } = repository();
  expect(await gate(['freshness', '--branch', 'e2e-ledger'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('no scheduled Tier-1 run'),
  });
  await gate(['lanes']);
  const lanes = readFileSync(env.GITHUB_OUTPUT, 'utf8').replace('lanes=', '');
  expect(JSON.parse(lanes)).toMatchObject([
    { id: LANE },
    { id: TWIN, harness: 'codex', os: 'ubuntu', mode: 'bp-bridged-hooks' },
  ]);

  // The lane fails at both tries.
  const config = ownFile('fixtures/reference-platform/platform.config.json');
  const plan = await planRun({ config, lane: 'product-mock', dispatchMode: 'bp-bridged-hooks' }, []);
  expect(plan.config.dispatch.via).toBe('plugin');
  expect(plan.reproduce()).toContain('--dispatch-mode bp-bridged-hooks');
  const subject = {
    command: 'run' as const,
    lane: plan.lane,
    laneId: TWIN,
    platform: 'toy',
    rehearsal: false,
    partial: false,
    playwrightArgs: [],
  };
  const run = { subject, checks: {}, reproduce: plan.reproduce, flags: { out: 'lanes/one', rerun: true } };
  const entries = played('a', [
    { id: 'dispatch.agent', problem: broke('It exited.', { check: 'dispatch.agent' }) },
  ]);
  expect(await recorded(run, () => Promise.resolve({ entries, problems: [] }))).toBe(1);

  const add = async () =>
    JSON.parse(
      (await gate(['ledger', 'lanes', '--branch', 'e2e-ledger', '--expect', lanes, '--json'])).stdout,
    ).added;
  const failed = {
    laneId: TWIN,
    runId: '42',
    verdict: 'failed',
    failures: [{ check: 'dispatch.agent', hard: false }],
  };
  expect([await add(), await add()]).toMatchObject([
    [failed, failed, { laneId: LANE, verdict: 'blocked' }],
    [],
  ]);
  expect(execaSync('git', ['rev-list', '--count', 'e2e-ledger'], { cwd: origin }).stdout).toBe('1');
  expect(await gate(['freshness', '--branch', 'e2e-ledger'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/did not run to its end[^]*dispatch\.agent failed/),
  });
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toContain(
    `| ${TWIN} | red | dispatch.agent failed (red) |`,
  );
});

test('two runs that write to the ledger at once both get their lines into it', async () => {
  repository();
  const open = () => openLedger({ branch: 'e2e-ledger' });
  const line = (runId: string) => absence(LANE, { runId, event: 'schedule' }, 0);
  const [first, second] = [await open(), await open()];
  await first.add([line('1')]);
  expect(await second.add([line('1'), line('2')])).toEqual([line('2')]);
  expect((await open()).records).toEqual([line('1'), line('2')]);
});

test('a push that the remote refuses is blocked', async () => {
  const { origin, gate } = repository();
  writeFileSync(path.join(origin, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await expect(gate(['ledger', '.', '--branch', 'e2e-ledger', '--expect', '["a"]'])).rejects.toThrow(
    'git push failed',
  );
});

test('a branch with other files is never taken for the ledger', async () => {
  const { host, gate } = repository();
  execaSync('git', ['push', '--quiet', 'origin', 'HEAD:refs/heads/main'], { cwd: host.cwd });
  const adding = gate(['ledger', '.', '--branch', 'main', '--expect', '["a"]']);
  await expect(adding).rejects.toThrow(UsageError);
  await expect(adding).rejects.toThrow('is no ledger');
});

test('a shard or a lane that left no evidence is no pass', async () => {
  const { gate } = repository();
  const entries = played('a', ['create.run']);
  await concluded(
    { entries },
    { playwrightArgs: ['--shard=1/2'] },
    writeFiles(path.resolve('shards'), { '.keep': '' }),
  );
  const args = [
    'merge',
    'shards',
    '--shards',
    '2',
    '--out',
    'out',
    '--json',
    '--lane-id',
    'product-mock',
    'other',
  ];
  const { exitCode, stdout } = await gate(args);
  expect([exitCode, JSON.parse(stdout).problems]).toEqual([
    1,
    ['product-mock: Shard 2/2 left no evidence.', 'other: No shard left evidence.'],
  ]);
});

test.each([
  [[], /issue create --title=Quarantine proposal: codex\/ubuntu\/vanilla-ni .*\n7 of this lane's last 14/],
  [[{ number: 5, title: `Quarantine proposal: ${LANE}` }], /issue edit 5 --body-file=-\n7 of/],
])('with the open issues %j, a proposal is opened or updated', async (open, call) => {
  const { host, gate } = repository();
  const [bin, calls] = [tempDir(), path.join(host.cwd, 'calls')];
  const gh = `fs.appendFileSync(${JSON.stringify(calls)}, process.argv.slice(1).join(' ') + '\\n' + fs.readFileSync(0)); console.log(${JSON.stringify(JSON.stringify(open))})`;
  writeFileSync(path.join(bin, os.binFileName('gh')), os.shim([process.execPath, '-e', gh, '--']), {
    mode: 0o755,
  });
  writeFiles(host.cwd, {
    'ledger.jsonl': nights('.x'.repeat(7))
      .map((record) => JSON.stringify(record))
      .join('\n'),
  });
  vi.stubEnv('PATH', [bin, process.env.PATH].join(path.delimiter));
  const { exitCode } = await gate([
    'quarantine',
    '--ledger',
    'ledger.jsonl',
    '--now',
    iso(13),
    '--open-issues',
  ]);
  const made = readFileSync(calls, 'utf8');
  expect([exitCode, made]).toEqual([0, expect.stringMatching(call)]);
  expect(made.match(/issue (create|edit)/g), 'one proposal, and no second issue').toHaveLength(1);
});
