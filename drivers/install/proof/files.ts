import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { combineFailures } from '../../core/errors.ts';
import { hashSizedFile, listTree, sha256 } from '../../core/files.ts';
import { hasScript } from '../manifest.ts';
import { describeCopy, nameOf, type InstalledCopy } from './installed.ts';
import { bundlerOf, wayIn } from './way-in.ts';

/** What a package's tarball holds. */
export type Shipped = readonly { path: string; sha256: string }[];

/** On unpacking, npm renames a .gitignore, or drops it where a .npmignore came first. */
function placesOf(shipped: Shipped): Map<string, string[]> {
  const places = new Map<string, string[]>();
  for (const file of shipped) {
    const place = file.path.replace(/(^|\/)\.gitignore$/, '$1.npmignore');
    places.set(place, [...(places.get(place) ?? []), file.sha256]);
  }
  return places;
}

/** npm takes the CR out of a bin's first line. */
function hashWithCrlfShebang(file: string): string {
  return sha256(Buffer.from(readFileSync(file, 'latin1').replace(/^(#![^\n]+)\n/, '$1\r\n'), 'latin1'));
}

async function differences(copy: InstalledCopy, shipped: Shipped, scriptsRan: boolean): Promise<string[]> {
  const places = placesOf(shipped);
  const found: string[] = [];
  for (const [file, hashes] of places) {
    const full = path.join(copy.dir, file);
    const stats = lstatSync(full, { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      // An installer may unpack without npm.
      if (!file.endsWith('.npmignore')) found.push(`lacks ${file}`);
    } else if (
      !hashes.includes(await hashSizedFile(full, stats.size)) &&
      !hashes.includes(hashWithCrlfShebang(full))
    ) {
      found.push(`has another ${file} than its tarball`);
    }
  }
  const builds =
    hasScript(copy.manifest, 'preinstall', 'install', 'postinstall') || places.has('binding.gyp');
  if (scriptsRan && builds) return found;
  const extra = (await listTree(copy.dir, (dir) => dir === 'node_modules')).filter(
    ({ path: file, kind }) =>
      kind !== 'empty-dir' && !places.has(file) && !shipped.some((one) => one.path === file),
  );
  return [...found, ...extra.map((entry) => `has ${entry.path}, which is not in its tarball`)];
}

/** Each copy holds its tarball's files, byte for byte. Only a package with an install script may hold more. */
export async function requireFiles(
  copies: readonly InstalledCopy[],
  shippedAs: (name: string, version: string) => Shipped | undefined,
  scriptsRan: boolean,
): Promise<number> {
  const found: string[] = [];
  let compared = 0;
  for (const copy of copies) {
    const shipped = shippedAs(nameOf(copy), copy.manifest.version ?? '');
    const clauses = shipped ? await differences(copy, shipped, scriptsRan) : ['matches no tarball'];
    const way = clauses.length > 0 && bundlerOf(copy) ? `, ${wayIn(copy)},` : '';
    found.push(...clauses.map((clause) => `The installed ${describeCopy(copy)}${way} ${clause}`));
    compared += shipped?.length ?? 0;
  }
  if (found.length > 0) throw combineFailures(found);
  return compared;
}
