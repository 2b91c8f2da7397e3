import { isDeepStrictEqual } from 'node:util';
import { combineFailures } from '../../core/errors.ts';
import { STAMP_FIELD, type Stamp } from '../manifest.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { describeCopy, nameOf, type InstalledCopy } from './installed.ts';
import { wayIn } from './way-in.ts';

export function describeStamp({ commit, dirty, digest }: Stamp): string {
  const content = `content ${digest.replace('sha256:', '').slice(0, 12)}`;
  if (!commit) return content;
  return `commit ${commit.slice(0, 9)}${dirty ? ` with uncommitted changes, ${content}` : ''}`;
}

function whyForeign(copy: InstalledCopy, packed?: StampedPackage): string | undefined {
  const stamp = copy.manifest[STAMP_FIELD];
  if (copy.linked) return 'it is a link to another folder';
  if (!packed) return 'no such package was packed';
  if (!stamp) return 'it has no stamp';
  if (isDeepStrictEqual(stamp, packed.stamp)) return undefined;
  const tell = (one: Stamp): string =>
    describeStamp(stamp.commit === packed.stamp.commit ? { ...one, commit: null } : one);
  return `it is stamped with ${tell(stamp)}, not ${tell(packed.stamp)}`;
}

/** Every in-scope copy carries the stamp that it was packed with. */
export function requireStamps(copies: readonly InstalledCopy[], packed: readonly StampedPackage[]): void {
  const packages = new Map(packed.map((one) => [one.name, one]));
  const foreign = copies.flatMap((copy) => {
    const why = whyForeign(copy, packages.get(nameOf(copy)));
    return why
      ? [`${describeCopy(copy)} is not from this source: ${why}, and it came in ${wayIn(copy)}`]
      : [];
  });
  if (foreign.length > 0) throw combineFailures(foreign);
}

/** For packages that were packed elsewhere. `npm publish` writes the commit as `gitHead`. */
export function requireCommit(copies: readonly InstalledCopy[], expected: string): void {
  const stale = copies.flatMap((copy) => {
    const commit = copy.manifest[STAMP_FIELD]?.commit ?? copy.manifest.gitHead;
    if (typeof commit === 'string' && commit.startsWith(expected)) return [];
    const seen = typeof commit === 'string' ? `is from commit ${commit.slice(0, 9)}` : 'names no commit';
    return [`${describeCopy(copy)} ${seen}, but ${expected.slice(0, 9)} is under test`];
  });
  if (stale.length > 0) throw combineFailures(stale);
}
