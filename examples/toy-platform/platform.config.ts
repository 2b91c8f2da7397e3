import { definePlatform } from 'platform-e2e/config';
import { board } from './e2e/board.ts';
import { commands } from './e2e/commands.ts';
import { reader } from './e2e/journal.ts';

export default definePlatform({
  name: 'loom',
  workspace: '.',
  scopes: ['@toy'],
  packages: ['@toy/loom'],
  layout: { runsDir: '.loom' },
  orchestrator: { bin: 'loom', commands },
  journal: { reader },
  surfaces: { board },
  goldens: { dir: 'e2e/goldens' },
  testDir: 'e2e',
});
