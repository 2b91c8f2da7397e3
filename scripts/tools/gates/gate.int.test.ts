import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll } from '../../../drivers/testing/monorepo.ts';
import { machine, platformCopy } from '../../testing/cli.ts';
import { iso, LANE, supportMatrix, nights, TWIN } from '../../testing/ledger.ts';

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
  return {
    host,
    origin,
    env,
    gate: (args: string[], more = {}) => host.cli(['gate', ...args], { ...env, ...more }),
  };
}

test('a night goes from its plan, through a re-run and a lane that left nothing, into the branch, and blocks a release', async () => {
  const { host, origin, env, gate } = repository();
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

  // It fails for good, and only in this mode.
  const { dir, config } = platformCopy();
  const cli = path.join(dir, 'packages/harness-cli/cli.js');
  writeFileSync(
    cli,
    readFileSync(cli, 'utf8').replace("hook('stop');", "if (values['bridge-hooks']) process.exit(9);"),
  );
  const flags = [
    '--dispatch-mode',
    'bp-bridged-hooks',
    '--lane-id',
    TWIN,
    '--rerun',
    '--json',
    '--out',
    'lanes/one',
  ];
  const run = await host.cli(['run', '--config', config, ...flags, '--', '--grep=replay'], env);
  expect([run.exitCode, JSON.parse(run.stdout).failures[0].reproduce]).toEqual([
    1,
    expect.stringContaining('--dispatch-mode bp-bridged-hooks'),
  ]);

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

test('a branch with other files is never taken for the ledger', async () => {
  const { host, gate } = repository();
  execaSync('git', ['push', '--quiet', 'origin', 'HEAD:refs/heads/main'], { cwd: host.cwd });
  expect(await gate(['ledger', '.', '--branch', 'main', '--expect', '["a"]'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is no ledger'),
  });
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
  const { exitCode } = await gate(
    ['quarantine', '--ledger', 'ledger.jsonl', '--now', iso(13), '--open-issues'],
    { PATH: [bin, process.env.PATH].join(path.delimiter) },
  );
  expect([exitCode, readFileSync(calls, 'utf8')]).toEqual([0, expect.stringMatching(call)]);
});
