// What npm makes of a package.json, by npm's own library. It is loaded late, since most commands do without it.
import path from 'node:path';
import { z } from 'zod';
import { CheckFailure, errorMessage, UsageError } from '../core/errors.ts';
import { namesIn } from '../core/files.ts';
import { readJsonInput } from '../core/json.ts';
import { describeIssues } from '../core/text.ts';
import { listBins, manifestSchema, type Manifest } from './manifest.ts';

/** These turn the old and the sloppy forms of a field into the usual one. */
const REPAIRS = ['bin', 'scripts', 'bundledDependencies', 'bundleDependencies', 'fixDependencies'];
/** Those steps of `npm publish` that change what an install does. The others describe the package to people. */
const PUBLISHING = [
  ...REPAIRS,
  ...['fixName', 'fixVersionField', '_attributes', 'bundleDependenciesDeleteFalse'],
  ...['scriptpath', 'binDir', 'mans'],
];

async function clean(manifest: object, steps: string[], dir = ''): Promise<Manifest> {
  const { default: PackageJson } = await import('@npmcli/package-json');
  const loaded = new PackageJson().create(dir).fromContent(structuredClone(manifest));
  return (await loaded.normalize({ steps })).content as Manifest;
}

/** Not z.object, which would change the order of the keys. */
export const writtenSchema = z.custom<object>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  'not a JSON object',
);

/** A manifest stays as it was written, unless it has a form that npm corrects. `source` names it in an error. */
export async function toManifest(written: object, source: string): Promise<Manifest> {
  const asWritten = manifestSchema.safeParse(written);
  if (asWritten.success) return asWritten.data;
  const filled = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null));
  const repaired = manifestSchema.safeParse(await clean(filled, REPAIRS));
  if (repaired.success) return repaired.data;
  throw new UsageError(`${source}: ${describeIssues(repaired.error)}.`);
}

export async function readManifest(dir: string): Promise<Manifest> {
  const file = path.join(dir, 'package.json');
  return toManifest(await readJsonInput(file, writtenSchema), file);
}

/** Like `listBins`, but a package without `bin` has all that lies in its `directories.bin`. */
export async function readBins(manifest: Manifest, dir: string): Promise<Record<string, string>> {
  return listBins(
    !manifest.bin && manifest.directories?.bin ? await clean(manifest, ['binDir'], dir) : manifest,
  );
}

/**
 * The manifest that publishing gives the registry. npm takes bins and install scripts from there, not from the tarball.
 * `npm publish` also adds a build for a .gyp file in its `folder`, even one that the tarball leaves out.
 */
export async function toRegistryManifest(
  manifest: Manifest,
  dir: string,
  folder?: string,
): Promise<Manifest> {
  // The step would look for itself, but is slow to load.
  const builds = folder !== undefined && (await namesIn(folder)).some((name) => /\.gyp$/i.test(name));
  try {
    return await clean(manifest, builds ? [...PUBLISHING, 'gypfile'] : PUBLISHING, folder ?? dir);
  } catch (error) {
    throw new CheckFailure(
      `npm would not publish ${manifest.name}: ${errorMessage(error).replace(/\.$/, '')}.`,
    );
  }
}
