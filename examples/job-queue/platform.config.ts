import { definePlatform } from 'platform-e2e/config';
import { driver } from './e2e/driver.ts';

export default definePlatform({
  name: 'jobq',
  workspace: '.',
  scopes: ['@jobq'],
  packages: ['@jobq/cli'],
  stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
  driver,
  layout: { allow: ['home/.jobq/jobs.jsonl'] },
  testDir: 'e2e',
});
