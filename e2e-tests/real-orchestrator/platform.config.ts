import { definePlatform } from '../../fixtures/config.ts';

/** The published orchestrator, which has neither a harness CLI nor an observer on the registry. */
export default definePlatform({
  preset: 'babysitter',
  name: 'babysitter-sdk 0.0.187',
  tarballs: '../../.cache/real-orchestrator',
  workspace: '../../fixtures/reference-platform',
  scopes: ['@a5c-ai', '@e2e-reference'],
  // The reference orchestrator is here for the differential tests.
  packages: ['@a5c-ai/babysitter-sdk', '@e2e-reference/orchestrator'],
  node: '>=20',
  dispatch: { via: 'acp' },
  layout: { allow: [] },
  observer: {
    package: '@e2e-reference/observer',
    command: ['observer', '--port', '{port}'],
    env: { WATCH_DIR: '{runsDir}' },
  },
  goldens: {
    dir: '../../fixtures/reference-platform/goldens',
    // That corpus is the reference orchestrator's, which does not write these.
    ignoreFields: [
      'EFFECT_REQUESTED.invocationHash',
      'EFFECT_RESOLVED.startedAt',
      'EFFECT_RESOLVED.finishedAt',
    ],
  },
  testDir: '.',
  knownDefects: 'known-defects.json',
});
