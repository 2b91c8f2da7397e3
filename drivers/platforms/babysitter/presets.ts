/** a5c-ai/babysitter 6.0, from a built checkout. */
export const babysitter = {
  name: 'babysitter',
  scopes: ['@a5c-ai'],
  packages: ['@a5c-ai/babysitter-sdk'],
  // The harness CLI needs node:sqlite.
  node: '>=22.13',
  env: { OTEL_SDK_DISABLED: 'true' },
  // The one prepack rebuilds an already built package, and the install scripts download optional binaries.
  install: { packScripts: false, installScripts: false },
  orchestrator: { bin: 'babysitter' },
  dispatch: {
    via: 'harness-cli',
    harness: {
      command: ['adapters', 'run', '{agent}', '--prompt', '{prompt}', '--non-interactive', '--json'],
      agent: 'hermes',
      protocol: 'hermes',
    },
  },
  layout: {
    runsDir: '.a5c/runs',
    allow: ['project/.a5c/package.json', 'project/node_modules/@a5c-ai/babysitter-sdk'],
  },
  observer: {
    package: '@a5c-ai/babysitter-observer-dashboard',
    // Its own CLI, by the file of its bin, since a fork gives the bin another name.
    command: ['node', '{package}/dist/cli.js', '--port', '{port}', '--watch-dir', '{project}'],
    // That listens on every interface and asks a registry for updates, and has a setting for neither.
    loopbackOnly: true,
    env: { OBSERVER_WATCH_DIR: '{project}', OBSERVER_WATCH_EXCLUSIVE: '1', NEXT_TELEMETRY_DISABLED: '1' },
  },
  // Every command loads the whole SDK, and a test runs dozens of them.
  timeouts: { testMs: 300_000 },
} as const;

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
} as const;
