import type { Argv } from '../../core/sandbox/child.ts';
import type { CommandResult } from '../../core/sandbox/command.ts';
import type { Sandbox, SpawnOptions } from '../../core/sandbox/sandbox.ts';
import { removeTree } from '../../core/files.ts';
import { redact } from '../../core/redact.ts';
import type { Manifest } from '../manifest.ts';
import type { InstallRequest } from '../request.ts';
import { parseLogs, readLogTexts, type NpmLog } from './debug-log.ts';
import { locateNpm, type Npm } from './locate.ts';
import { credentialsIn, readUserSettings, writeNpmrc, type NpmSettings } from './npmrc.ts';
import { ANSWER_MS, askOnce, neededRegistries } from './reach.ts';

/** What every form of install works with. */
export interface Job {
  sandbox: Sandbox;
  request: InstallRequest;
  npm: Npm;
  /** How third-party packages are reached. */
  settings(): Promise<NpmSettings>;
  /** Gives npm one attempt if a registry that these need does not answer. It would otherwise retry for minutes. */
  failFastIfOffline(manifests: readonly Manifest[]): Promise<void>;
}

export function openJob(sandbox: Sandbox, request: InstallRequest): Job {
  const npm = locateNpm();
  const { workspace = process.cwd(), install } = request;
  const read = async (): Promise<NpmSettings> => {
    const own = await readUserSettings(npm, workspace);
    return { ...own, registry: install.registry ?? own.registry };
  };
  // Read on first use, so that reading does not delay the start of a registry.
  let settings: Promise<NpmSettings> | undefined;
  const current = (): Promise<NpmSettings> => (settings ??= read());
  const failFastIfOffline = async (manifests: readonly Manifest[]): Promise<void> => {
    const own = await current();
    const asked = [...neededRegistries(manifests, request, own)].map(([url, name]) =>
      askOnce(url, name, own),
    );
    if ((await Promise.all(asked)).some((answer) => typeof answer === 'string'))
      settings = Promise.resolve({ ...own, 'fetch-retries': 0, 'fetch-timeout': ANSWER_MS });
  };
  return { sandbox, request, npm, settings: current, failFastIfOffline };
}

/** Where the packages under test are asked for. */
export interface Route {
  origin: string;
  /** The settings that name the origin, such as `@scope:registry`. The default is those of the sealed scopes. */
  keys?: readonly string[];
  /** Lines for the npmrc, with the variables that they refer to. Those are secrets. */
  npmrc?: { text: string; env: Record<string, string> };
}

function listRoutes({ request }: Job, { origin, keys }: Route): string[] {
  return (keys ?? request.scopes.map((scope) => `${scope}:registry`)).map((key) => `${key}=${origin}`);
}

export type LoggedResult = CommandResult & { log: NpmLog };

/** Runs npm, or a script that calls it, with the scopes routed, and collects npm's debug logs. */
export async function execRouted(
  job: Job,
  route: Route,
  argv: Argv,
  options: SpawnOptions = {},
): Promise<LoggedResult> {
  const { sandbox, request } = job;
  const settings = await job.settings();
  const { npmrc } = route;
  const logs = sandbox.scratchPath('npm-logs');
  const secrets = [...credentialsIn(settings), ...Object.values(npmrc?.env ?? {})];
  const result = await sandbox.exec(argv, {
    ...options,
    env: {
      ...(await writeNpmrc(sandbox, settings, npmrc?.text ?? listRoutes(job, route).join('\n'))),
      ...npmrc?.env,
      npm_config_logs_dir: logs,
      npm_config_logs_max: '1000',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_ignore_scripts: String(!request.install.installScripts),
      ...options.env,
    },
    secrets,
    timeoutMs: request.timeoutMs,
  });
  const texts = await readLogTexts(logs);
  // The logs hold whatever an install script printed, which may be a secret.
  await removeTree(logs);
  return { ...result, log: parseLogs(texts.map((text) => redact(text, secrets))) };
}

export function execNpm(job: Job, route: Route, args: string[], cwd?: string): Promise<LoggedResult> {
  // On the command line too, where no config file or variable outranks it.
  const flags = listRoutes(job, route).map((setting) => `--${setting}`);
  return execRouted(job, route, [job.npm.executable, ...args, ...flags], { cwd });
}

/** One command for all packages: split in two, npm nests a registry copy under the later ones. */
export function installArgs({ sandbox, request }: Job, specs: readonly string[]): string[] {
  // npm 12 would skip the scripts, and older ones pass over the flag.
  const scripts = request.install.installScripts ? ['--dangerously-allow-all-scripts=true'] : [];
  return ['install', '--global', `--prefix=${sandbox.prefix}`, ...specs, ...scripts];
}
