import type { Argv } from '../../core/sandbox/child.ts';
import type { CommandResult } from '../../core/sandbox/command.ts';
import type { Sandbox, SpawnOptions } from '../../core/sandbox/sandbox.ts';
import { CheckFailure } from '../../core/errors.ts';
import { removeTree } from '../../core/files.ts';
import { redact } from '../../core/redact.ts';
import type { Manifest } from '../manifest.ts';
import type { InstallRequest } from '../request.ts';
import { inScope } from '../schema.ts';
import { parseLogs, readLogTexts, type NpmLog } from './debug-log.ts';
import { npmFailure } from './failure.ts';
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
  const { workspace = process.cwd(), scopes, install } = request;
  const read = async (): Promise<NpmSettings> => {
    const own = await readUserSettings(npm, workspace, scopes);
    return { ...own, registry: install.registry ?? own.registry };
  };
  // Read on first use, so that reading does not delay the start of a registry.
  let settings: Promise<NpmSettings> | undefined;
  const current = (): Promise<NpmSettings> => (settings ??= read());
  const failFastIfOffline = async (manifests: readonly Manifest[]): Promise<void> => {
    const own = await current();
    const asked = [...neededRegistries(manifests, scopes, own)].map(([url, name]) => askOnce(url, name, own));
    if ((await Promise.all(asked)).some((answer) => typeof answer === 'string'))
      settings = Promise.resolve({ ...own, 'fetch-retries': 0, 'fetch-timeout': ANSWER_MS });
  };
  return { sandbox, request, npm, settings: current, failFastIfOffline };
}

/** Where the scopes under test are sent. */
export interface Route {
  origin: string;
  /** Lines for the npmrc, with the variables that they refer to. Those are secrets. */
  npmrc?: { text: string; env: Record<string, string> };
}

export type LoggedResult = CommandResult & { log: NpmLog };

/** Runs npm, or a script that calls it, with the scopes routed, and collects npm's debug logs. */
export async function execRouted(
  job: Job,
  { origin, npmrc }: Route,
  argv: Argv,
  options: SpawnOptions = {},
): Promise<LoggedResult> {
  const { sandbox, request } = job;
  const settings = await job.settings();
  const routes = request.scopes.map((scope) => `${scope}:registry=${origin}`).join('\n');
  const logs = sandbox.scratchPath('npm-logs');
  const secrets = [...credentialsIn(settings), ...Object.values(npmrc?.env ?? {})];
  const result = await sandbox.exec(argv, {
    ...options,
    env: {
      ...(await writeNpmrc(sandbox, settings, npmrc?.text ?? routes)),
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
  const flags = job.request.scopes.map((scope) => `--${scope}:registry=${route.origin}`);
  return execRouted(job, route, [job.npm.executable, ...args, ...flags], { cwd });
}

/** One command for all packages: split in two, npm nests a registry copy under the later ones. */
export function installArgs({ sandbox }: Job, specs: readonly string[]): string[] {
  return ['install', '--global', `--prefix=${sandbox.prefix}`, ...specs];
}

export async function npmInstall(job: Job, route: Route, specs: string[], cwd?: string): Promise<NpmLog> {
  const result = await execNpm(job, route, installArgs(job, specs), cwd);
  if (result.code === 0) return result.log;
  // For a missing in-scope package, npm's message would wrongly suggest that a registry should have it.
  const wanted = /(?:404 .*'|No matching version found for )(@[^\s']+?)\.?(?:'|$)/m.exec(result.stderr)?.[1];
  if (!wanted || !inScope(job.request.scopes, wanted)) throw npmFailure('npm install', result);
  throw new CheckFailure(
    `${wanted} is in scope, but it is not among the packed packages, and no registry may supply it.`,
    {
      fix: 'A third-party package or an alias asks for it. Add it to the entry packages, in a version that fits.',
      command: result.commandLine,
    },
  );
}
