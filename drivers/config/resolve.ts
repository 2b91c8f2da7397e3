import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { isShippedName } from '../core/own-files.ts';
import { describeIssues } from '../core/text.ts';
import { inScope } from '../install/schema.ts';
import { acpx } from '../platforms/acpx/preset.ts';
import { hapi } from '../platforms/hapi/preset.ts';
import { babysitter, fabric } from '../platforms/babysitter/presets.ts';
import { platformSchema, type LaneConfig, type PlatformSettings } from './schema.ts';
import { resolveSource } from './upgrade.ts';

type Frozen<T> = { readonly [K in keyof T]: Frozen<T[K]> };

/** The shipped platforms. Each is the settings of one folder in drivers/platforms, with its `driver` if it has its own. */
const PRESETS = { fabric, babysitter, hapi, acpx } satisfies Record<string, Frozen<PlatformSettings>>;

export const DEFAULT_LANE = 'product-mock';
export const LIVE_LANE = 'product-live';

export const CLUSTER_LANE = 'cluster';

/** These lie between the config and its own settings for the lane. */
const LANE_DEFAULTS: Record<string, object | undefined> = {
  // A real model takes minutes, and retries.
  [LIVE_LANE]: {
    install: { mode: 'routed' },
    agent: { harness: 'claude-code' },
    timeouts: { agentTurnMs: 300_000, testMs: 900_000 },
  },
  // One view of kradle-web is some 200 kubectl calls, behind caches of half a minute.
  [CLUSTER_LANE]: {
    kind: 'cluster',
    timeouts: { commandMs: 60_000, uiMs: 90_000, agentTurnMs: 600_000, testMs: 900_000 },
  },
};

/** What a `platform.config.ts` exports. */
export type PlatformConfig = PlatformSettings & {
  /** A shipped platform whose settings this config starts from. */
  preset?: keyof typeof PRESETS;
  /**
   * Named variants of the config, for `--lane`. Each may have its own `install`, `dispatch`, `agent`, `kind`,
   * `cluster`, `ui`, `env`, `timeouts`, `budgets` and `upgradeFrom`.
   * @example lanes: { direct: { dispatch: { via: 'acp' } } }
   */
  lanes?: Record<
    string,
    Pick<
      PlatformSettings,
      | 'install'
      | 'dispatch'
      | 'agent'
      | 'kind'
      | 'cluster'
      | 'ui'
      | 'env'
      | 'timeouts'
      | 'budgets'
      | 'upgradeFrom'
    >
  >;
};

export interface ResolvedConfig {
  file: string;
  preset?: string;
  lanes: Map<string, LaneConfig>;
}

const section = z.looseObject({}).optional();
const envelopeSchema = z.looseObject({
  preset: z.enum(Object.keys(PRESETS) as (keyof typeof PRESETS)[]).optional(),
  lanes: z
    .record(
      z.string(),
      z.strictObject({
        install: section,
        dispatch: section,
        agent: section,
        kind: z.string().optional(),
        cluster: section,
        ui: section,
        env: section,
        timeouts: section,
        budgets: section,
        upgradeFrom: z.string().optional(),
      }),
    )
    .refine((lanes) => Object.keys(lanes).every((name) => /^[a-z0-9][a-z0-9-]*$/.test(name)), {
      error: 'a lane name has only lower-case letters, digits and "-"',
    })
    .default({}),
});

export function isCi({ CI }: NodeJS.ProcessEnv): boolean {
  return !['', '0', 'false'].includes(CI ?? '');
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Objects merge field by field; anything else, a list included, replaces. */
export function merge(base: unknown, override: unknown): unknown {
  if (override === null) return undefined;
  if (!isRecord(base) || !isRecord(override)) return override === undefined ? base : override;
  const keys = new Set([...Object.keys(base), ...Object.keys(override)]);
  return Object.fromEntries([...keys].map((key) => [key, merge(base[key], override[key])]));
}

function parse<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? 'is missing' : undefined),
  });
  if (result.success) return result.data;
  throw new UsageError(
    `${where}: ${describeIssues(result.error)}.`,
    'Correct the config; docs/reference.md in the package lists its fields.',
  );
}

/** Paths in a config are relative to its file. */
function withAbsolutePaths(config: LaneConfig, file: string): LaneConfig {
  const absolute = (value: string): string => path.resolve(path.dirname(file), value);
  const resolve = (value?: string): string | undefined => value && absolute(value);
  const fixture = (name: string): string => (isShippedName(name) ? name : absolute(name));
  const { cache, routed, installer } = config.install;
  const { signing } = config.journal;
  const { consoleWeb } = config;
  const sessions = consoleWeb?.sessions;
  return {
    ...config,
    journal: {
      ...config.journal,
      signing: signing && { ...signing, publicKey: absolute(signing.publicKey) },
    },
    cluster: {
      ...config.cluster,
      kubeconfig: resolve(config.cluster.kubeconfig),
      kubectl: /[/\\]/.test(config.cluster.kubectl)
        ? absolute(config.cluster.kubectl)
        : config.cluster.kubectl,
    },
    consoleWeb: consoleWeb && {
      ...consoleWeb,
      ...(typeof sessions === 'string' && { sessions: fixture(sessions) }),
    },
    faults: config.faults.map(fixture),
    agent: { ...config.agent, transcript: config.agent.transcript && fixture(config.agent.transcript) },
    goldens: { ...config.goldens, dir: resolve(config.goldens.dir) },
    explore: { ...config.explore, replay: resolve(config.explore.replay) },
    workspace: resolve(config.workspace),
    tarballs: resolve(config.tarballs),
    testDir: resolve(config.testDir),
    knownDefects: resolve(config.knownDefects),
    upgradeFrom: config.upgradeFrom && resolveSource(config.upgradeFrom, path.dirname(file)),
    browser: { executablePath: resolve(config.browser.executablePath) },
    install: {
      ...config.install,
      cache: resolve(cache),
      routed: routed && { ...routed, requestLog: resolve(routed.requestLog) },
      installer: { ...installer, posix: absolute(installer.posix), windows: absolute(installer.windows) },
    },
  };
}

/** A fork of a preset's platform has the same names upstream, so one package from there would mix two products. */
function requireSealed({ scopes, external }: LaneConfig, preset: string): void {
  const [leak] = external.filter((spec) => inScope(scopes, spec));
  if (scopes.length > 0 && !leak) return;
  throw new UsageError(
    `${preset} takes nothing of its scope from a registry, so ${leak ? `${leak} cannot be external` : 'it needs "scopes"'}.`,
    'Put the package into the workspace, or into the folder of tarballs.',
  );
}

/** Settings from the command line, for one lane. They outrank the config, and a null removes a field. */
export interface LaneOverrides {
  lane: string;
  settings: object;
}

export function resolveConfig(
  config: unknown,
  file: string,
  overrides?: LaneOverrides,
  env = process.env,
): ResolvedConfig {
  const { preset, lanes, ...own } = parse(envelopeSchema, config, file);
  // A driver is code, so the config's replaces the preset's whole.
  const base = merge(preset && { ...PRESETS[preset], ...('driver' in own && { driver: undefined }) }, own);
  // The others only on request, or a plain `playwright test` would run lanes that need credentials.
  const asked = overrides && Object.hasOwn(LANE_DEFAULTS, overrides.lane) ? [overrides.lane] : [];
  // A config for a cluster alone has nothing to install.
  const installs =
    ['workspace', 'tarballs', 'install'].some((field) => field in own) ||
    ![...asked, ...Object.keys(lanes)].includes(CLUSTER_LANE);
  const implied: typeof lanes = Object.fromEntries(
    [...(installs ? [DEFAULT_LANE] : []), ...asked].map((name) => [name, {}]),
  );
  const resolved = Object.entries({ ...implied, ...lanes }).map(([name, lane]): [string, LaneConfig] => {
    const configured = [Object.hasOwn(LANE_DEFAULTS, name) ? LANE_DEFAULTS[name] : {}, lane].reduce(
      merge,
      base,
    );
    // A gate should install as a new user does, so CI is cold unless a flag asks for the cache.
    const settings = [
      isCi(env) && isRecord(configured) && isRecord(configured.install) ? { install: { cache: null } } : {},
      overrides?.lane === name ? overrides.settings : {},
    ].reduce(merge, configured);
    const where = Object.keys(lane).length ? `${file}: lanes.${name}` : file;
    const parsed = parse(platformSchema, settings, where);
    if (preset && 'scopes' in PRESETS[preset]) requireSealed(parsed, `${where}: the preset "${preset}"`);
    return [name, withAbsolutePaths(parsed, file)];
  });
  return { file, preset, lanes: new Map(resolved) };
}

export function selectLane({ file, lanes }: ResolvedConfig, lane: string): LaneConfig {
  const config = lanes.get(lane);
  if (config) return config;
  throw new UsageError(
    `Unknown lane "${lane}": ${file} has ${[...new Set([...lanes.keys(), LIVE_LANE, CLUSTER_LANE])].join(', ')}.`,
    'Pass one of those to --lane, or add the lane under "lanes".',
  );
}
