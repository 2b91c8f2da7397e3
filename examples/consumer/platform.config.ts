import { definePlatform } from 'platform-e2e/config';

export default definePlatform({
  name: 'the reference platform',
  workspace: '../node_modules/platform-e2e/fixtures/reference-platform',
  scopes: ['@e2e-reference'],
  packages: ['@e2e-reference/orchestrator'],
  orchestrator: { bin: 'orchestrator' },
  layout: { runsDir: '.fabric/runs' },
  observer: {
    package: '@e2e-reference/observer',
    command: ['observer', '--port', '{port}', '--watch-dir', '{project}'],
  },
  testDir: '.',
});
