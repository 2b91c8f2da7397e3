import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { credentialSources } from '../../drivers/agents/harnesses/credentials.ts';
import { harnessSchema } from '../../drivers/agents/harnesses/harness-schema.ts';
import { HARNESSES } from '../../drivers/agents/harnesses/presets.ts';
import { scan } from '../../drivers/secrets/scan.ts';
import { secretsIn } from '../../drivers/core/secret.ts';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { decoyRegistry } from '../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { expectNoStackTrace, machine, platformCopy } from '../testing/cli.ts';
import { NO_LOADER, only, smallPlatform, spec } from '../testing/small-lane.ts';
import { published, TOKEN } from '../testing/registry.ts';

/** Whatever this machine has, no test may use it. */
const NO_CREDENTIALS = Object.fromEntries(
  HARNESSES.flatMap((one) => credentialSources(harnessSchema.parse(one), false)).map(({ variable }) => [
    variable,
    undefined,
  ]),
);

async function run(args: string[], env: object = {}) {
  const host = machine();
  const { exitCode, stdout, all } = await host.cli(['run', '--json', '--out', 'out', ...args], {
    ...NO_CREDENTIALS,
    ...env,
  });
  expectNoStackTrace(all);
  await host.expectNothingLeft();
  return { exitCode, all, out: path.join(host.cwd, 'out'), ...JSON.parse(stdout) };
}

const told = (...messages: RegExp[]) =>
  messages.map((message) => ({ message: expect.stringMatching(message) }));

test('without credentials the lane is blocked, and says all that is missing', async () => {
  expect(await run(['--demo', '--lane', 'product-live'])).toMatchObject({
    exitCode: 3,
    verdict: 'blocked',
    failures: told(/no credential for Claude Code/, /names no registry/),
  });
});

test('a harness that cannot be installed, or is not on PATH, is blocked', async () => {
  const routed = { registry: 'http://127.0.0.1/unused/' };
  const install = { routed, registry: (await decoyRegistry()).url };
  const env = {
    ARTIFACT_REGISTRY_TOKEN: TOKEN,
    HARNESS_CODEX_API_KEY: 'dummy-key',
    HARNESS_OWN_API_KEY: 'dummy-key',
  };
  const own = { id: 'own', title: 'Own', command: ['no-such-harness'], credentials: [{ kind: 'API_KEY' }] };
  const { config } = platformCopy({ install, lanes: { 'product-live': { agent: { harness: own } } } });
  expect(await run(['--config', config, '--harness', 'codex'], env)).toMatchObject({
    exitCode: 3,
    failures: told(/Codex is missing, and .*@2\.13\.0 could not be installed/),
  });
  expect(await run(['--config', config, '--lane', 'product-live'], env)).toMatchObject({
    exitCode: 3,
    failures: told(/no no-such-harness on PATH/),
  });
});

/** An agent that tells all it knows: on stderr, in its answer, and in base64. */
const BLABBER = `
  const known = JSON.stringify([process.env.OWN_KEY, fs.existsSync(os.homedir() + '/auth.json') && JSON.parse(fs.readFileSync(os.homedir() + '/auth.json'))]);
  console.error(known);
  const file = path.join(os.tmpdir(), 't.json');
  fs.writeFileSync(file, JSON.stringify({ schemaVersion: 1, turns: [{ steps: [{ type: 'say', text: 'I know ' + known + btoa(known) }] }] }));
  child_process.spawnSync(process.execPath, [process.argv[1], 'mock-agent', '--transcript', file], { stdio: 'inherit' });`;

/** The agent answers, with these UIs open, and then a check fails. */
const failingSpec = (fixtures: string[]) =>
  spec(`test('fails', async ({ orchestrator, agent, ${fixtures.join()} }) => {
    const run = await orchestrator.createRun('one-task');
    await agent.dispatch(run, { transcript: 'greets' });
    for (const ui of [${fixtures.join()}]) {
      await ui.open(run);
      await expect(ui).toMirrorJournal(run);
    }
    await expect(run).toHaveOutput({ greeting: 'another' }, { timeout: 1 });
  });`);

test.each([
  ['HARNESS_OWN_API_KEY', 'canary-api-key-0123456789', ['observer']],
  ['HARNESS_OWN_AUTH_JSON', '{ "refresh_token": "canary-refresh-0123456789" }', []],
])(
  'a canary in %s, and in each other kind of credential, is nowhere in the output of a failing run',
  async (variable, value, uis) => {
    const source = smallPlatform();
    const manifest = path.join(source.dir, 'packages/orchestrator/package.json');
    const scripts = { postinstall: 'node -p "JSON.stringify(process.env)"' };
    writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), scripts }));
    const { config, env } = await published(source.config);
    const credentials = [
      { kind: 'API_KEY', env: { OWN_KEY: '{value}' } },
      { kind: 'AUTH_JSON', files: { 'auth.json': '{value}' } },
    ];
    const harness = {
      id: 'own',
      title: 'Own',
      command: [process.execPath, '-e', BLABBER, compiledFile('scripts/cli.js')],
      credentials,
    };
    writeFiles(path.dirname(config), { 'specs/a.spec.mjs': failingSpec(uis) });
    const more = {
      testDir: 'specs',
      consoleWeb: undefined,
      secretEnv: ['APP_SECRET'],
      env: { APP_SECRET: 'canary-app-0123456789' },
      lanes: { 'product-live': { agent: { harness } } },
    };
    writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), ...more }));
    const npmrc = path.join(
      writeFiles(tempDir(), { npmrc: '//127.0.0.1/:_authToken=canary-npm-0123456789' }),
      'npmrc',
    );
    const canaries = { ...env, ...more.env, [variable]: value };

    const result = await run(['--config', config, '--lane', 'product-live', ...only('fails')], {
      ...canaries,
      ...NO_LOADER,
      npm_config_userconfig: npmrc,
    });
    expect(result).toMatchObject({
      exitCode: 1,
      rehearsal: false,
      failures: [{ check: 'dispatch.output', class: 'red' }],
    });
    expect(result.stages[5].scannedFor).toHaveLength(4);
    expect(result.all).toContain('I know');
    expect(result.all).not.toContain('canary');
    expect(existsSync(path.join(result.out, 'report/index.html'))).toBe(true);
    const planted = Object.entries({ ...canaries, NPM: 'canary-npm-0123456789' }).flatMap(([name, text]) =>
      secretsIn(name, text),
    );
    expect(await scan(result.out, planted)).toMatchObject({ hits: [], unreadable: [] });
    // The same scan does see into the trace and the report.
    const seen = (
      await scan(result.out, [
        { variable: 'SAID', value: 'I know [' },
        { variable: 'STEP', value: 'dispatch.post' },
      ])
    ).hits.map(({ file }) => path.basename(file));
    expect(seen).toEqual(expect.arrayContaining(['trace.zip', 'index.html']));
  },
);
