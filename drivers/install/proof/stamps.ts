import { isDeepStrictEqual } from 'node:util';
import { CheckFailure, combineFailures } from '../../core/errors.ts';
import { count, list } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { STAMP_FIELD, type Stamp } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { describeCopy, describeWayIn, type InstalledCopy } from './installed.ts';

function describeStamp({ commit, dirty, digest }: Stamp): string {
  const content = `content ${digest.replace('sha256:', '').slice(0, 12)}`;
  if (!commit) return content;
  return `commit ${commit.slice(0, 9)}${dirty ? ` with uncommitted changes, ${content}` : ''}`;
}

/** A ready-made tarball need not be from the workspace's commit, so each one that is not is named. */
function describeSources(packages: readonly StampedPackage[]): string {
  const main = packages.findLast(({ from }) => !from) ?? packages.at(-1);
  if (!main) return '';
  const isApart = ({ from, stamp }: StampedPackage): boolean =>
    from !== undefined && (stamp.commit === null || stamp.commit !== main.stamp.commit);
  const apart = packages
    .filter(isApart)
    .map(
      ({ name, from, stamp }) =>
        `${name} from ${from ?? ''} (${stamp.commit ? describeStamp(stamp) : 'no commit'})`,
    );
  if (isApart(main)) return `from tarballs: ${list(apart, ', ', 3)}`;
  return `stamped with ${describeStamp(main.stamp)}${apart.length ? `, except ${list(apart, ', ', 3)}` : ''}`;
}

function whyForeign(copy: InstalledCopy, packages: readonly StampedPackage[]): string | undefined {
  const packed = packages.find(({ name }) => name === copy.name);
  const stamp = copy.manifest[STAMP_FIELD];
  if (copy.linked) return 'it is a link to another folder';
  if (!packed) return 'no such package was packed';
  if (!stamp) return 'it has no stamp';
  if (isDeepStrictEqual(stamp, packed.stamp)) return undefined;
  const tell = (one: Stamp): string =>
    describeStamp(stamp.commit === packed.stamp.commit ? { ...one, commit: null } : one);
  return `it is stamped with ${tell(stamp)}, not ${tell(packed.stamp)}`;
}

/** For packages that were packed elsewhere. `npm publish` writes the commit as `gitHead`. */
function whyStale({ manifest }: InstalledCopy, expected: string): string | undefined {
  const commit = manifest[STAMP_FIELD]?.commit ?? manifest.gitHead;
  if (typeof commit === 'string' && commit.startsWith(expected)) return undefined;
  const seen = typeof commit === 'string' ? `is from commit ${commit.slice(0, 9)}` : 'names no commit';
  return `${seen}, but ${expected.slice(0, 9)} is under test`;
}

/** Every in-scope copy carries the stamp that it was packed with, and the configured commit if there is one. */
export function checkStamps(
  { sandbox, request }: Job,
  copies: readonly InstalledCopy[],
  packed?: StampedPackage[],
  releases: readonly InstalledCopy[] = [],
): Promise<void> {
  const { commit } = request.install;
  const prove = (): void => {
    if (copies.length === 0) throw new CheckFailure('No in-scope package is installed where it should be.');
    const foreign = copies.flatMap((copy) => {
      const why = packed && whyForeign(copy, packed);
      return why
        ? `${describeCopy(copy)} is not from this source: ${why}, and it came in ${describeWayIn(copy)}`
        : [];
    });
    if (foreign.length > 0) throw combineFailures(foreign);
    const stale = copies.flatMap((copy) => {
      const why = commit && whyStale(copy, commit);
      return why ? `${describeCopy(copy)} ${why}` : [];
    });
    if (stale.length > 0) throw combineFailures(stale);
  };
  const source = packed ? describeSources(packed) : `stamped with commit ${commit?.slice(0, 9) ?? ''}`;
  return check(sandbox.tracer, 'install.stamp', prove, () => ({
    note: `${count(copies.length, 'installed copy', 'installed copies')} ${source}`,
    warnings: releases.map(
      (copy) =>
        `${describeCopy(copy)} is a published release and not this source. It came in ${describeWayIn(copy)}.`,
    ),
  }));
}
