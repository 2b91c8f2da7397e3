import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../support/errors.ts';
import { describeIssues } from '../support/text.ts';
import { babysitter } from './presets/babysitter.ts';
import { fabric } from './presets/fabric.ts';
import { platformSchema, type Platform, type PlatformSettings } from './schema.ts';

const PRESETS = { fabric, babysitter };
export const DEFAULT_LANE = 'product-mock';

/** What a `platform.config.ts` exports. */
export type PlatformConfig = PlatformSettings & {
  preset?: keyof typeof PRESETS;
  lanes?: Record<string, Pick<PlatformSettings, 'install' | 'dispatch' | 'env' | 'timeouts'>>;
};

export interface ResolvedConfig {
  file: string;
  lanes: Map<string, Platform>;
}

const section = z.looseObject({}).optional();
const envelopeSchema = z.looseObject({
  preset: z.enum(['fabric', 'babysitter']).optional(),
  lanes: z
    .record(
      z.string(),
      z.strictObject({ install: section, dispatch: section, env: section, timeouts: section }),
    )
    .refine((lanes) => Object.keys(lanes).every((name) => /^[a-z0-9][a-z0-9-]*$/.test(name)), {
      error: 'a lane name has only lower-case letters, digits and "-"',
    })
    .default({}),
});

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Objects merge field by field; anything else, a list included, replaces. */
function merge(base: unknown, override: unknown): unknown {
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
    'Correct the config; docs/configuration.md lists its fields.',
  );
}

/** Paths in a config are relative to its file. */
function withAbsolutePaths(platform: Platform, file: string): Platform {
  const resolve = (value?: string): string | undefined => value && path.resolve(path.dirname(file), value);
  return {
    ...platform,
    workspace: resolve(platform.workspace),
    tarballs: resolve(platform.tarballs),
    testDir: resolve(platform.testDir),
    browser: { executablePath: resolve(platform.browser.executablePath) },
  };
}

export function resolveConfig(config: unknown, file: string): ResolvedConfig {
  const { preset, lanes, ...own } = parse(envelopeSchema, config, file);
  const base = merge(preset && PRESETS[preset], own);
  parse(platformSchema, base, file);
  const resolved = Object.entries({ [DEFAULT_LANE]: {}, ...lanes }).map(
    ([name, overrides]): [string, Platform] => [
      name,
      withAbsolutePaths(parse(platformSchema, merge(base, overrides), `${file}: lanes.${name}`), file),
    ],
  );
  return { file, lanes: new Map(resolved) };
}

export function platformOf(config: ResolvedConfig, lane: string): Platform {
  const platform = config.lanes.get(lane);
  if (platform) return platform;
  throw new UsageError(
    `Unknown lane "${lane}": ${config.file} has ${[...config.lanes.keys()].join(', ')}.`,
    'Pass one of those to --lane, or add the lane under "lanes".',
  );
}
