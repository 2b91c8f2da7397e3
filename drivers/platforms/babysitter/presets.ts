/** Where `npm run generate:plugins` writes. */
const PLUGINS = 'artifacts/generated-plugins';

const launcher = {
  command: ['adapters', 'launch', '{harness}', '--prompt', '{prompt}', '--no-interactive'],
  harnesses: {
    'claude-code': { name: 'claude', args: ['anthropic'] },
    codex: { name: 'codex', args: ['openai'], passOn: ['--skip-git-repo-check'] },
    opencode: { name: 'opencode', args: ['anthropic'] },
    cursor: { name: 'cursor' },
    antigravity: { name: 'antigravity', args: ['google'] },
    gemini: { name: 'gemini', args: ['google'] },
    copilot: { name: 'copilot' },
    pi: { name: 'pi', args: ['anthropic'] },
    omp: { name: 'omp', args: ['anthropic'] },
    openclaw: { name: 'openclaw', args: ['anthropic'] },
    hermes: { name: 'hermes' },
    droid: { name: 'droid' },
    amp: { name: 'amp' },
    genty: { name: 'genty' },
  },
  plugin: {
    args: ['--session-id', '{session}', '--bridge-interactive', '--bridge-hooks'],
    // By default the stop hook waits ten seconds before it blocks.
    env: { BABYSITTER_HOOK_BACKOFF_BASE: '1', BABYSITTER_RUNS_DIR: '{runsDir}' },
    files: PLUGINS,
    allow: ['.claude/settings.json'],
    harnesses: {
      'claude-code': {
        install: [
          ['babysitter', 'harness:install-plugin', 'claude-code', '--workspace', '{project}', '--json'],
        ],
        create: ['--harness', 'claude-code'],
      },
      codex: {
        install: [
          // Or the installer would clone the published library.
          ['babysitter', 'process-library:use', '--dir', '{workspace}/library', '--json'],
          ['node', `{project}/${PLUGINS}/codex/bin/cli.js`, 'install'],
        ],
        args: ['--yolo'],
        // Codex runs no hook that a person has not reviewed. These are in a HOME that lasts for one test.
        passOn: ['--dangerously-bypass-hook-trust'],
        create: ['--harness', 'codex'],
      },
    },
  },
} as const;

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
    launcher,
    modes: { 'vanilla-ni': { via: 'launcher' }, 'bp-bridged-hooks': { via: 'plugin' } },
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
const [, ...launchArgs] = launcher.command;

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
    // The names of its plugin's variables and files are not known, so its config has to give them.
    launcher: { command: ['harness', ...launchArgs], harnesses: launcher.harnesses },
    modes: { 'vanilla-ni': { via: 'launcher' } },
  },
  layout: {
    runsDir: '.fabric/runs',
    allow: ['project/.fabric/package.json', 'project/node_modules/@fabricstack/*'],
  },
  observer: { ...babysitter.observer, package: '@fabricstack/observer-dashboard' },
} as const;
