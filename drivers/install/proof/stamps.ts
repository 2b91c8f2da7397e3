import { isDeepStrictEqual } from 'node:util';
import { dependenciesOf, STAMP_FIELD, type Manifest, type Stamp } from '../manifest.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { failureOf } from '../source/closure.ts';
import type { InstalledCopy } from './installed.ts';

export function describeStamp({ commit, dirty, digest }: Stamp): string {
  const content = `content ${digest.replace('sha256:', '').slice(0, 12)}`;
  if (!commit) return content;
  return `commit ${commit.slice(0, 9)}${dirty ? ` with uncommitted changes, ${content}` : ''}`;
}

export function describeCopy({ chain, manifest }: InstalledCopy): string {
  const folder = chain.at(-1) ?? '';
  const alias = manifest.name && manifest.name !== folder ? ` as ${folder}` : '';
  const parents = chain.length > 1 ? ` under ${chain.slice(0, -1).join(' > ')}` : '';
  return `${manifest.name ?? folder}@${manifest.version ?? '?'}${alias}${parents}`;
}

function whyForeign(copy: InstalledCopy, packed?: StampedPackage): string | undefined {
  const stamp = copy.manifest[STAMP_FIELD];
  if (copy.linked) return 'it is a link to another folder';
  if (!packed) return 'no such package was packed';
  if (!stamp) return 'it has no stamp';
  if (isDeepStrictEqual(stamp, packed.stamp)) return undefined;
  return `it is stamped ${JSON.stringify(stamp)}, not ${JSON.stringify(packed.stamp)}`;
}

function suitsThisMachine(manifest: Manifest): boolean {
  const admits = (rule: string | string[] | undefined, value: string): boolean => {
    const names = [rule ?? []].flat();
    const allowed = names.filter((name) => !name.startsWith('!'));
    return (
      !names.includes(`!${value}`) &&
      (allowed.length === 0 || allowed.includes(value) || allowed.includes('any'))
    );
  };
  return admits(manifest.os, process.platform) && admits(manifest.cpu, process.arch);
}

/** The closure, without what hangs on a package that is built for another OS or CPU. */
function expectedNames(
  packages: ReadonlyMap<string, StampedPackage>,
  entries: readonly string[],
): Set<string> {
  const expected = new Set(entries);
  for (const name of expected) {
    const manifest = packages.get(name)?.manifest;
    for (const dependency of manifest ? dependenciesOf(manifest) : []) {
      const sibling = packages.get(dependency.name);
      if (sibling && suitsThisMachine(sibling.manifest)) expected.add(sibling.name);
    }
  }
  return expected;
}

/** Every in-scope copy carries its packed stamp, and no expected package is absent. */
export function requireStamps(
  copies: readonly InstalledCopy[],
  packed: readonly StampedPackage[],
  entries: readonly string[],
): void {
  const packages = new Map(packed.map((one) => [one.name, one]));
  const foreign = copies.flatMap((copy) => {
    const why = whyForeign(copy, packages.get(copy.manifest.name ?? ''));
    return why ? [`${describeCopy(copy)} is not from this source: ${why}`] : [];
  });
  const present = new Set(copies.map((copy) => copy.manifest.name));
  const absent = [...expectedNames(packages, entries)]
    .filter((name) => !present.has(name))
    .map((name) => `${name} was packed but is not installed; npm drops an optional dependency that fails`);
  if (foreign.length + absent.length > 0) throw failureOf([...foreign, ...absent]);
}
