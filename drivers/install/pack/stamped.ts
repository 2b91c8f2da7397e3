import { readFileSync } from 'node:fs';
import path from 'node:path';
import { CheckFailure } from '../../core/errors.ts';
import { sha256 } from '../../core/files.ts';
import { decodeText, parseJson } from '../../core/json.ts';
import { manifestSchema, publishedVersion, STAMP_FIELD, type Manifest, type Stamp } from '../manifest.ts';
import { NO_REVISION, type Revision } from '../source/revision.ts';
import type { Contents, PackageFile } from './contents.ts';

/** A package as it must arrive in the prefix. */
export interface StampedPackage {
  name: string;
  version: string;
  stamp: Stamp;
  manifest: Manifest;
  dir: string;
  /** The package's folder in the workspace, where `npm publish` is what publishes it. */
  npmFolder?: string;
  /** The name of the ready-made tarball, for a package that is not from the workspace. */
  from?: string;
  entries: PackageFile[];
}

function makeStamp({ source, manifest, digest }: Contents, revision: Revision): Stamp {
  if (source.kind === 'folder') return { ...revision, digest };
  // A ready-made tarball keeps its own stamp, since it need not come from this checkout's commit.
  const own = manifest[STAMP_FIELD];
  if (own && own.digest !== digest)
    throw new CheckFailure(`${source.file} was changed after it was packed and stamped.`);
  return (
    own ?? { ...NO_REVISION, commit: typeof manifest.gitHead === 'string' ? manifest.gitHead : null, digest }
  );
}

function manifestEntry(file: string, manifest: Manifest): PackageFile {
  const content = Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`);
  return { path: file, size: content.length, executable: false, sha256: sha256(content), content };
}

/** Tarballs from two commits would otherwise be tested as if they were one platform. */
function requireOnePack(packages: readonly Contents[]): void {
  const stamped = packages.filter(
    ({ source, manifest }) => source.kind === 'tarball' && manifest[STAMP_FIELD],
  );
  const byCommit = new Map(stamped.map(({ manifest }) => [manifest[STAMP_FIELD]?.commit, manifest.name]));
  if (byCommit.size < 2) return;
  const told = [...byCommit].map(([commit, name]) => `${name} from ${commit ?? 'no commit'}`).join(', ');
  throw new CheckFailure(`The tarballs were packed from different commits: ${told}.`);
}

/** Adds the stamp to each manifest, in memory: the checkout is never written to. */
export function stampPackages(packages: readonly Contents[], revision: Revision): StampedPackage[] {
  requireOnePack(packages);
  const stamped = packages.map((contents) => {
    const stamp = makeStamp(contents, revision);
    const manifest = {
      ...contents.manifest,
      ...(stamp.commit && { gitHead: stamp.commit }),
      [STAMP_FIELD]: stamp,
    };
    return { contents, stamp, manifest };
  });
  const siblings = new Map(stamped.map(({ manifest }) => [manifest.name, manifest]));

  /** A bundled sibling gets that sibling's manifest. The proof then compares its files like any other copy's. */
  const withBundledStamp = (dir: string, entry: PackageFile): PackageFile => {
    if (!/(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(entry.path)) return entry;
    const bundled = parseJson(decodeText(readFileSync(path.join(dir, entry.path))), manifestSchema);
    const sibling = bundled.ok ? siblings.get(bundled.value.name) : undefined;
    return bundled.ok && sibling && sibling.version === bundled.value.version
      ? manifestEntry(entry.path, sibling)
      : entry;
  };

  return stamped.map(({ contents: { source, dir, files }, stamp, manifest }) => ({
    name: manifest.name,
    version: publishedVersion(manifest),
    stamp,
    manifest,
    dir,
    npmFolder:
      source.kind === 'folder' && (source.workspace.manager ?? 'npm') === 'npm' ? source.dir : undefined,
    from: source.kind === 'tarball' ? path.basename(source.file) : undefined,
    entries: [manifestEntry('package.json', manifest), ...files.map((file) => withBundledStamp(dir, file))],
  }));
}

/** A package as evidence shows it. */
export function describePacked({ name, version, stamp, from }: StampedPackage, integrity?: string): object {
  return { name, version, ...stamp, integrity, from };
}
