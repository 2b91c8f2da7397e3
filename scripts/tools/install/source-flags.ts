import path from 'node:path';
import { toInstallRequest, type InstallRequest } from '../../../drivers/install/request.ts';
import { INSTALL_MS, sourceSchema } from '../../../drivers/install/schema.ts';
import type { Env } from '../../../drivers/core/sandbox/env.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { chooseLane, type ConfigFlags } from '../../lane/config-flags.ts';

export interface SourceFlags extends ConfigFlags {
  workspace?: string;
  tarballs?: string;
  scope?: string[];
  external?: string[];
  package?: string[];
  mode?: string;
  registry?: string;
  cache?: string;
  commit?: string;
  packScripts: boolean;
  installScripts?: boolean;
  ignoreScripts?: boolean;
  json?: boolean;
}

const FLAG_BY_FIELD: Record<string, string | undefined> = { scopes: 'scope', packages: 'package' };

/** Only what was given, so that a config's own values stand. */
function toSettings(flags: SourceFlags): object {
  const absolute = (value?: string): string | undefined => (value ? path.resolve(value) : value);
  const skipped = (wanted?: boolean): false | undefined =>
    flags.ignoreScripts || wanted === false ? false : undefined;
  const { mode, registry, commit } = flags;
  return {
    workspace: absolute(flags.workspace),
    tarballs: absolute(flags.tarballs),
    scopes: flags.scope,
    external: flags.external,
    packages: flags.package,
    install: {
      ...{ mode, registry, commit, cache: absolute(flags.cache) },
      packScripts: skipped(flags.packScripts),
      installScripts: skipped(flags.installScripts),
    },
  };
}

export interface ResolvedRequest {
  request: InstallRequest;
  env: Env;
  skipBins: string[];
}

/** Flags that name a source and its packages need no config. Otherwise they are laid over one. */
export async function resolveRequest(flags: SourceFlags): Promise<ResolvedRequest> {
  const settings = toSettings(flags);
  if (flags.config ?? flags.demo ?? !(flags.scope ?? flags.package ?? flags.workspace)) {
    const replaced = flags.tarballs && !flags.workspace ? { workspace: null } : {};
    const { config } = await chooseLane(flags, { ...settings, ...replaced });
    return { request: toInstallRequest(config), env: config.env, skipBins: config.smoke.skipBins };
  }
  if (flags.mode === 'routed' || flags.mode === 'installer')
    throw new UsageError(`--mode ${flags.mode} takes its settings from a config.`, 'Name one with --config.');
  if (!flags.workspace && !flags.tarballs) throw new UsageError('--workspace or --tarballs is needed.');
  const source = sourceSchema.safeParse(settings, {
    error: (issue) => (issue.input === undefined ? 'is needed' : undefined),
  });
  if (source.success) return { request: { ...source.data, timeoutMs: INSTALL_MS }, env: {}, skipBins: [] };
  const told = source.error.issues.map(({ path: at, message }) => {
    const field = String(at.findLast((key) => typeof key === 'string'));
    return `--${FLAG_BY_FIELD[field] ?? field}: ${message}`;
  });
  throw new UsageError(`${told.join('; ')}.`);
}
