import { definePlatform } from 'platform-e2e/config';

export default definePlatform({
  name: 'tally',
  workspace: '.',
  scopes: ['@tally'],
  packages: ['@tally/cli'],
  stages: ['install', 'teardown'],
  testDir: 'e2e',
});
