import path from 'node:path';
import { expect, test } from 'vitest';
import { selectLane, resolveConfig } from './resolve.ts';

const file = path.resolve('/repo/e2e/platform.config.ts');
const lane = (config: unknown, name = 'product-mock') => selectLane(resolveConfig(config, file), name);

test.each([
  ['fabric', '@fabricstack', 'orchestrator', '.fabric/runs'],
  ['babysitter', '@a5c-ai', 'babysitter', '.a5c/runs'],
])('the preset %s needs only a workspace, relative to the config', (preset, scope, bin, runsDir) => {
  expect(lane({ preset, workspace: '..' })).toMatchObject({
    workspace: path.resolve('/repo'),
    scopes: [scope],
    orchestrator: { bin },
    layout: { runsDir },
    dispatch: { via: 'harness-cli' },
  });
});

test('no name of babysitter is left in fabric', () => {
  expect(JSON.stringify(lane({ preset: 'fabric', workspace: '.' }))).not.toMatch(/a5c|babysitter|adapters/i);
});

test('objects merge over a preset, and lists replace', () => {
  const config = lane({
    preset: 'fabric',
    workspace: '.',
    layout: { allow: ['home/.x'] },
    timeouts: { uiMs: 5 },
  });
  expect(config.layout).toEqual({ runsDir: '.fabric/runs', allow: ['home/.x'] });
  expect(config.timeouts).toMatchObject({ uiMs: 5, testMs: 300_000 });
});

test('a lane overrides only itself', () => {
  const config = { preset: 'fabric', workspace: '.', lanes: { direct: { dispatch: { via: 'acp' } } } };
  expect([lane(config, 'direct').dispatch.via, lane(config).dispatch.via]).toEqual(['acp', 'harness-cli']);
  expect(() => lane(config, 'nightly')).toThrow(/Unknown lane "nightly".*product-mock, direct/);
});

test.each([
  [{ preset: 'fabrik' }, /preset: .*"fabric"\|"babysitter"/],
  [{ workspace: undefined }, /workspace: give the path/],
  [{ scope: '@x' }, /scope: unknown field/],
  [{ scopes: ['fabricstack'] }, /scopes\.0: must look like "@scope"/],
  [{ packages: ['@other/cli'] }, /packages\.0: "@other\/cli" is outside the scopes/],
  [{ orchestrator: { bin: '/usr/bin/orchestrator' } }, /orchestrator\.bin: must be the name of a bin/],
  [{ layout: { runsDir: '../runs' } }, /layout\.runsDir: must be a relative path/],
  [{ layout: { allow: ['**'] } }, /layout\.allow\.0: must start with home\//],
  [
    { observer: { command: ['observer', '{prot}'] } },
    /observer\.command\.1: has an unknown placeholder; use \{port\}/,
  ],
  [
    { dispatch: { harness: { command: ['harness', 'run'] } } },
    /dispatch\.harness\.command: must pass \{prompt\}/,
  ],
  [{ timeouts: { uiMs: '10s' } }, /timeouts\.uiMs: .*expected number/],
  [{ lanes: { fast: { dispatch: { via: 'ssh' } } } }, /lanes\.fast: dispatch\.via/],
  [{ preset: undefined }, /name: is missing; packages: is missing/],
  [
    { external: ['@fabricstack/sdk@1'] },
    /takes nothing of its scope from a registry, so @fabricstack\/sdk@1 cannot/,
  ],
  [{ scopes: null }, /takes nothing of its scope from a registry, so it needs "scopes"/],
  [{ external: ['@other/*'] }, /external\.0: must look like "name" or "name@range"/],
])('%j is refused by file and field', (change, message) => {
  const attempt = () => lane({ preset: 'fabric', workspace: '.', ...change });
  expect(attempt).toThrow(message);
  expect(attempt).toThrow(file);
});

test('CI is cold unless a flag names the cache', () => {
  const config = { preset: 'fabric', workspace: '.', install: { cache: 'cache' } };
  const resolveCache = (env: NodeJS.ProcessEnv, settings = {}) =>
    selectLane(resolveConfig(config, file, { lane: 'product-mock', settings }, env), 'product-mock').install
      .cache;
  const flagged = path.resolve('/flagged');
  expect([
    resolveCache({}),
    resolveCache({ CI: 'true' }),
    resolveCache({ CI: 'true' }, { install: { cache: flagged } }),
  ]).toEqual([path.resolve('/repo/e2e/cache'), undefined, flagged]);
});

test.each([
  [{ mode: 'routed' }, /install\.routed\.registry: is needed/],
  [{ routed: { registry: 'http://me:secret@registry.invalid/' } }, /must hold no credentials/],
  [
    { routed: { registry: 'http://registry.invalid/', version: '1 || file:x' } },
    /must be a version or a dist-tag/,
  ],
  [{ installer: { archive: '../x' } }, /install\.installer\.archive: must be a relative path/],
])('the install settings %j are refused', (install, message) => {
  expect(() => lane({ preset: 'fabric', workspace: '.', install })).toThrow(message);
});
