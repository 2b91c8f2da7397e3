import path from 'node:path';
import { findConfig, loadConfig } from '../../drivers/platform/load.ts';
import { platformOf, type LaneOverrides, type ResolvedConfig } from '../../drivers/platform/resolve.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { SUITE_STAGES, whyWithout } from '../../drivers/platform/stages.ts';
import { UsageError } from '../../drivers/support/errors.ts';
import { ownFile } from '../../drivers/support/own-files.ts';

/** The flags with which a command picks its platform. */
export interface ConfigFlags {
  config?: string;
  demo?: boolean;
  lane: string;
}

export interface ChosenPlatform {
  configFile: string;
  overrides: LaneOverrides;
  platform: Platform;
}

export function configFileOf({ config, demo }: Omit<ConfigFlags, 'lane'>): string {
  const file = demo
    ? ownFile('fixtures/reference-platform/platform.config.json')
    : (config ?? findConfig(process.cwd()));
  if (file !== undefined) return file;
  throw new UsageError(
    `There is no platform.config.ts in ${process.cwd()}.`,
    'Write one with "platform-e2e init", name one with --config, or try --demo.',
  );
}

export async function choosePlatform(flags: ConfigFlags, settings: object = {}): Promise<ChosenPlatform> {
  const overrides = { lane: flags.lane, settings };
  const config = await loadConfig(configFileOf(flags), overrides);
  return { configFile: config.file, overrides, platform: platformOf(config, flags.lane) };
}

export function takesRuns({ lanes }: ResolvedConfig): boolean {
  return [...lanes.values()].some((platform) => !whyWithout(platform, ...SUITE_STAGES));
}

/** How this program was reached, in the form that works when it is typed again. */
export function selfCommand(): string[] {
  return ownFile().includes(`${path.sep}node_modules${path.sep}`) || process.cwd() === ownFile()
    ? ['npx', 'platform-e2e']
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
