import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { errorMessage, UsageError } from '../core/errors.ts';
import { readJsonInput, readTextIfPresent } from '../core/json.ts';
import { compiledFile } from '../core/own-files.ts';
import { tail } from '../core/text.ts';
import { resolveConfig, type LaneOverrides, type ResolvedConfig } from './resolve.ts';

const EXTENSIONS = ['ts', 'mts', 'js', 'mjs', 'json'];

export function findConfig(dir: string): string | undefined {
  return EXTENSIONS.map((extension) => path.join(dir, `platform.config.${extension}`)).find(existsSync);
}

export async function loadConfig(configFile: string, overrides?: LaneOverrides): Promise<ResolvedConfig> {
  const file = path.resolve(configFile);
  return resolveConfig(
    /\.json$/i.test(file) ? await readJsonInput(file, z.unknown()) : await evaluate(file),
    file,
    overrides,
  );
}

async function evaluate(file: string): Promise<unknown> {
  const source = await readTextIfPresent(file);
  if (source === undefined)
    throw new UsageError(`${file}: no such file.`, 'Pass the path of a config to --config.');
  const { createJiti } = await import('jiti');
  const jiti = createJiti(import.meta.url, {
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
    // A config can sit in a folder where this package is not installed.
    alias: { 'platform-e2e/config': compiledFile('fixtures/config.js') },
  });
  let exported: unknown;
  try {
    exported = await jiti.evalModule(source, { filename: file, async: true, forceTranspile: true });
  } catch (error) {
    const why = tail(errorMessage(error).split('\nRequire stack')[0] ?? '').replace(/\s+/g, ' ');
    throw new UsageError(`${file} could not be loaded: ${why}`);
  }
  const module = z.looseObject({ default: z.unknown().optional() }).safeParse(exported).data ?? {};
  if (module.default !== undefined) return module.default;
  if (/\bmodule\.exports\b/.test(source)) return exported;
  throw new UsageError(
    `${file} has no default export.`,
    'Write: export default { preset: "fabric", workspace: "." }',
  );
}
