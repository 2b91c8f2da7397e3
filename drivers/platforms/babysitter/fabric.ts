import type { PlatformSettings } from '../../config/schema.ts';
import { babysitter } from './presets.ts';

const [, ...harnessArgs] = babysitter.dispatch.harness.command;

/** A renamed fork of babysitter. The harness bin and the observer package are inferred from the other names. */
export const fabric = {
  ...babysitter,
  name: 'fabric',
  scopes: ['@fabricstack'],
  packages: ['@fabricstack/orchestrator', '@fabricstack/harness-cli'],
  install: {},
  orchestrator: { bin: 'orchestrator' },
  dispatch: {
    ...babysitter.dispatch,
    harness: { ...babysitter.dispatch.harness, command: ['harness', ...harnessArgs] },
  },
  layout: {
    runsDir: '.fabric/runs',
    allow: ['project/.fabric/package.json', 'project/node_modules/@fabricstack/*'],
  },
  observer: { ...babysitter.observer, package: '@fabricstack/observer-dashboard' },
} satisfies PlatformSettings;
