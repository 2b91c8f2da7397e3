import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { combineFailures } from '../../core/errors.ts';
import { hashSizedFile, listTree, sha256 } from '../../core/files.ts';
import { count, list } from '../../core/text.ts';
import { check, type CheckResult } from '../../core/tracer.ts';
import { hasScript } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { findBundler, describeCopy, describeWayIn, type InstalledCopy } from './installed.ts';

/** What a package's tarball holds. */
export type Shipped = { path: string; sha256: string }[];

export interface Tarballs {
  find(copy: InstalledCopy): Shipped | undefined;
  /** For the evidence. */
  facts?: CheckResult['facts'];
}

const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];

/** npm takes the CR out of a bin's first line. */
function hashWithCrlfShebang(file: string): string {
  return sha256(Buffer.from(readFileSync(file, 'latin1').replace(/^(#![^\n]+)\n/, '$1\r\n'), 'latin1'));
}

async function compareFiles(copy: InstalledCopy, shipped: Shipped, scriptsRan: boolean): Promise<string[]> {
  const expected = new Map<string, string[]>();
  for (const file of shipped) {
    // On unpacking, npm renames a .gitignore, or drops it where a .npmignore came first.
    const unpacked = file.path.replace(/(^|\/)\.gitignore$/, '$1.npmignore');
    expected.set(unpacked, [...(expected.get(unpacked) ?? []), file.sha256]);
  }
  const found: string[] = [];
  for (const [file, hashes] of expected) {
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
  const builds = hasScript(copy.manifest, ...INSTALL_SCRIPTS) || expected.has('binding.gyp');
  if (scriptsRan && builds) return found;
  const extra = (await listTree(copy.dir, (dir) => dir === 'node_modules')).filter(
    ({ path: file, kind }) =>
      kind !== 'empty-dir' && !expected.has(file) && !shipped.some((one) => one.path === file),
  );
  return [...found, ...extra.map((entry) => `has ${entry.path}, which is not in its tarball`)];
}

/** Each copy holds its tarball's files, byte for byte. Only a package with an install script may hold more. */
export async function checkFiles(
  { sandbox, request }: Job,
  copies: readonly InstalledCopy[],
  readTarballs: () => Promise<Tarballs> | Tarballs,
): Promise<void> {
  const prove = async (): Promise<Partial<CheckResult>> => {
    const tarballs = await readTarballs();
    const found: string[] = [];
    let compared = 0;
    for (const copy of copies) {
      const shipped = tarballs.find(copy);
      const clauses = shipped
        ? await compareFiles(copy, shipped, request.install.installScripts)
        : ['matches no tarball'];
      const way = clauses.length > 0 && findBundler(copy) ? `, ${describeWayIn(copy)},` : '';
      found.push(...clauses.map((clause) => `The installed ${describeCopy(copy)}${way} ${clause}`));
      compared += shipped?.length ?? 0;
    }
    if (found.length > 0) throw combineFailures(found);
    const scripted = copies.filter(({ manifest }) => hasScript(manifest, ...INSTALL_SCRIPTS));
    const unrun = request.install.installScripts ? [] : [...new Set(scripted.map(({ name }) => name))];
    return {
      note: `${count(compared, 'file matches', 'files match')} the tarballs`,
      facts: tarballs.facts,
      ...(unrun.length > 0 && {
        warnings: [`Not run, by install.installScripts: the install scripts of ${list(unrun)}.`],
      }),
    };
  };
  await check(sandbox.tracer, 'install.files', prove, (seen) => seen);
}
