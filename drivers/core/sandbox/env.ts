import path from 'node:path';
import { MARKER_VARIABLE, os } from '../os/index.ts';

/** Everything else, credentials and npm_config_* above all, stays outside. */
const INHERITED = ['LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'USER', 'LOGNAME', 'USERNAME'];

export type Env = Record<string, string>;

export function pickEnv(host: NodeJS.ProcessEnv, names: readonly string[]): Env {
  return Object.fromEntries(names.flatMap((name) => (host[name] === undefined ? [] : [[name, host[name]]])));
}

/** Later ones win. Where case is ignored, "Path" replaces "PATH": given both, Node would pass on the one that sorts first. */
export function mergeEnv(...envs: (Env | undefined)[]): Env {
  const merged = new Map<string, [string, string]>();
  for (const [name, value] of envs.flatMap((env) => Object.entries(env ?? {}))) {
    const key = os.ignoresCase ? name.toUpperCase() : name;
    merged.set(key, [merged.get(key)?.[0] ?? name, value]);
  }
  return Object.fromEntries(merged.values());
}

/** The host's PATH without what a package manager added for a script, or what depends on the cwd. */
export function hostPath(host: NodeJS.ProcessEnv): string[] {
  return (host.PATH ?? '')
    .split(path.delimiter)
    .filter((dir) => path.isAbsolute(dir) && !/node_modules[/\\]\.bin[/\\]?$|node-gyp-bin/.test(dir));
}

export interface EnvPlan {
  root: string;
  home: string;
  tmp: string;
  /** The framework's own files, which stage 6 does not judge. */
  scratch: string;
  prefix: string;
}

/** What points a program at the sandbox's HOME and temp folder, and marks it as the sandbox's. */
export function redirections({ root, home, tmp }: Pick<EnvPlan, 'root' | 'home' | 'tmp'>): Env {
  return {
    ...os.homeVariables(home, tmp),
    XDG_CONFIG_HOME: path.join(home, '.config'),
    XDG_CACHE_HOME: path.join(home, '.cache'),
    XDG_DATA_HOME: path.join(home, '.local', 'share'),
    XDG_STATE_HOME: path.join(home, '.local', 'state'),
    XDG_RUNTIME_DIR: tmp,
    // npm keeps a compile cache in TMPDIR on newer Nodes, which would read as a stray file.
    NODE_DISABLE_COMPILE_CACHE: '1',
    [MARKER_VARIABLE]: root,
  };
}

export function buildEnv(plan: EnvPlan, host: NodeJS.ProcessEnv): Env {
  const { scratch, prefix } = plan;
  const searched = [os.prefixLayout(prefix).bin, path.dirname(process.execPath), ...hostPath(host)];
  return {
    ...pickEnv(host, [...INHERITED, ...os.systemVariables]),
    ...redirections(plan),
    PATH: [...new Set(searched)].join(path.delimiter),
    npm_config_userconfig: path.join(scratch, 'npmrc'),
    npm_config_globalconfig: path.join(scratch, 'global-npmrc'),
    npm_config_cache: path.join(scratch, 'npm-cache'),
    npm_config_prefix: prefix,
    npm_config_update_notifier: 'false',
    // Only stage 1 may fetch packages: an `npx` at run time would bring in a published release.
    npm_config_offline: 'true',
    NO_COLOR: '1',
  };
}
