import { expect, test } from 'vitest';
import { tempDir } from '../testing/files.ts';
import { requireMode } from './modes.ts';
import { resolveConfig, selectLane } from './resolve.ts';

function resolve(harness: string | undefined, via: string, more: object = {}) {
  const config = {
    preset: 'babysitter',
    workspace: tempDir(),
    agent: { harness },
    dispatch: { via },
    ...more,
  };
  return selectLane(resolveConfig(config, 'platform.config.ts'), 'product-mock');
}

test.each([
  ['codex', 'launcher', 'vanilla-ni'],
  ['codex', 'harness-cli', 'a-mode-of-my-own'],
  [undefined, 'harness-cli', 'vanilla-ni'],
])('%s via %s may run as %s', (harness, via, mode) => {
  expect(() => requireMode(resolve(harness, via), mode)).not.toThrow();
});

test.each([
  ['codex', 'harness-cli', 'vanilla-ni', /no mode vanilla-ni with "via": "launcher"/],
  ['codex', 'launcher', 'bp-bridged-hooks', /no mode bp-bridged-hooks/],
  ['grok', 'launcher', 'vanilla-ni', /does not start Grok Build/],
  ['pi', 'plugin', 'bp-bridged-hooks', /no plugin for pi/],
  ['codex', 'plugin', 'bp-bridged-hooks', /generated-plugins, which is not in/],
  [undefined, 'launcher', 'vanilla-ni', /the mock agent has none/],
])('%s via %s is blocked as %s', (harness, via, mode, message) => {
  expect(() => requireMode(resolve(harness, via), mode)).toThrow(message);
});

test('a config that asks for a plugin must describe one', () => {
  expect(() => resolve('codex', 'plugin', { preset: 'fabric' })).toThrow(
    'dispatch.launcher.plugin: is needed',
  );
});
