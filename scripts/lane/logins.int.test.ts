// A harness whose login rotates, against a token server whose refresh tokens work once.
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { listen } from '../../drivers/core/sandbox/loopback.ts';
import { scan } from '../../drivers/secrets/scan.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { machine } from '../testing/cli.ts';
import { NO_LOADER, only, smallPlatform, spec } from '../testing/small-lane.ts';

async function tokenServer() {
  const issued = [`refresh-${randomUUID()}`];
  const server = createServer(({ url }, response) => {
    if (url !== `/${issued.at(-1)}`) return void response.writeHead(400).end('{"error":"invalid_grant"}');
    issued.push(`refresh-${randomUUID()}`);
    response.end(JSON.stringify({ refresh_token: issued.at(-1) }));
  });
  onTestFinished(() => void server.close());
  return { issued, url: `http://127.0.0.1:${await listen(server)}/` };
}

/** It refreshes its login at each start, and tells the new one to all. */
const REFRESHER = `(async () => {
  const file = path.join(os.homedir(), 'auth.json');
  const reply = await fetch(process.argv[2] + JSON.parse(fs.readFileSync(file)).refresh_token);
  const login = await reply.text();
  if (reply.ok) fs.writeFileSync(file, login);
  console.error(login);
  if (!reply.ok) process.exit(1);
  const turn = path.join(os.tmpdir(), 't.json');
  fs.writeFileSync(turn, JSON.stringify({ schemaVersion: 1, turns: [{ steps: [{ type: 'say', text: 'I got ' + login }] }] }));
  child_process.spawnSync(process.execPath, [process.argv[1], 'mock-agent', '--transcript', turn], { stdio: 'inherit' });
})()`;

const LEAKING_SPEC = spec(`test('leaks', async ({ orchestrator, agent }, info) => {
  for (const _ of [1, 2]) await agent.dispatch(await orchestrator.createRun('one-task'));
  const { readFileSync, writeFileSync } = await import('node:fs');
  writeFileSync(info.outputPath('leak.txt'), readFileSync(process.env.PLATFORM_E2E_TEMP_ROOT + '/login.json'));
});`);

test('a rotated login is stored, hidden and scanned for, and the spent one is auth-expired', async () => {
  const { issued, url } = await tokenServer();
  const { dir, config } = smallPlatform();
  writeFiles(dir, { 'specs/a.spec.mjs': LEAKING_SPEC });
  const harness = {
    id: 'own',
    title: 'Own',
    command: [process.execPath, '-e', REFRESHER, compiledFile('scripts/cli.js'), url],
    credentials: [{ kind: 'AUTH_JSON', rotatesIn: 'auth.json' }],
  };
  const run = async (agent: object) => {
    const lanes = { 'product-live': { install: { mode: 'tarball' }, agent: { harness, ...agent } } };
    writeFileSync(
      config,
      JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), testDir: 'specs', lanes }),
    );
    const host = machine();
    const { exitCode, stdout, all } = await host.cli(
      ['run', '--config', config, '--lane', 'product-live', '--json', '--out', 'out', ...only('leaks')],
      { ...NO_LOADER, HARNESS_OWN_AUTH_JSON: JSON.stringify({ refresh_token: issued[0] }) },
    );
    await host.expectNothingLeft();
    return { exitCode, all, out: path.join(host.cwd, 'out'), ...JSON.parse(stdout) };
  };

  expect(await run({})).toMatchObject({
    exitCode: 3,
    failures: [{ message: expect.stringContaining('works once') }],
  });
  expect(issued).toHaveLength(1);

  const storeLogin = [process.execPath, '-e', "fs.writeFileSync('stored.json', fs.readFileSync(0))"];
  const { out, all, failures } = await run({ storeLogin });
  // The preflight and both turns refreshed it.
  expect(issued).toHaveLength(4);
  expect(JSON.parse(readFileSync(path.join(dir, 'stored.json'), 'utf8'))).toEqual({
    refresh_token: issued[3],
  });
  expect(failures).toMatchObject([
    { check: 'teardown.secrets', message: expect.stringContaining('leak.txt') },
  ]);
  expect(all).toContain('I got');
  expect(all).not.toContain('refresh-');
  const secrets = issued.map((value) => ({ variable: 'ISSUED', value }));
  expect(await scan(out, secrets)).toMatchObject({ hits: [], unreadable: [] });

  expect(await run({ storeLogin })).toMatchObject({ exitCode: 1, failures: [{ class: 'auth-expired' }] });
});
