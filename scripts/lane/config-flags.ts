import path from 'node:path';
import { findConfig, loadConfig } from '../../drivers/config/load.ts';
import { selectLane, type LaneOverrides, type ResolvedConfig } from '../../drivers/config/resolve.ts';
import type { LaneConfig } from '../../drivers/config/schema.ts';
import { whyLacking } from '../../drivers/config/needs.ts';
import { UsageError } from '../../drivers/core/errors.ts';
import { ownFile } from '../../drivers/core/own-files.ts';

/** The flags with which a command picks its platform. */
export interface ConfigFlags {
  config?: string;
  demo?: boolean;
  lane: string;
}

export interface DefectFlags {
  knownDefects?: string;
  adopt?: boolean;
}

export interface ChosenLane {
  configFile: string;
  overrides: LaneOverrides;
  config: LaneConfig;
}

export function findConfigFile({ config, demo }: Omit<ConfigFlags, 'lane'>): string {
  const file = demo
    ? ownFile('fixtures/reference-platform/platform.config.json')
    : (config ?? findConfig(process.cwd()));
  if (file !== undefined) return file;
  throw new UsageError(
    `There is no platform.config.ts in ${process.cwd()}.`,
    'Write one with "platform-e2e init", name one with --config, or try --demo.',
  );
}

export async function chooseLane(flags: ConfigFlags, settings: object = {}): Promise<ChosenLane> {
  const overrides = { lane: flags.lane, settings };
  const config = await loadConfig(findConfigFile(flags), overrides);
  return { configFile: config.file, overrides, config: selectLane(config, flags.lane) };
}

export function takesRuns({ lanes }: ResolvedConfig): boolean {
  return [...lanes.values()].some((config) => !whyLacking(config, 'runs'));
}

/** How this program was reached, in the form that works when it is typed again. It never fetches a package of this name. */
export function selfCommand(): string[] {
  return ownFile().includes(`${path.sep}node_modules${path.sep}`) || process.cwd() === ownFile()
    ? ['npx', '--no-install', 'platform-e2e']
    : ['node', ownFile('dist/scripts/cli.js')];
}

/** The flags among `names` that were given, as they would be typed. */
export function typedFlags<Flags extends object>(flags: Flags, ...names: (keyof Flags & string)[]): string[] {
  return names.flatMap((name) => {
    const value = flags[name];
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return typeof value === 'string' ? [flag, value] : value ? [flag] : [];
  });
}
