import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import pLimit from 'p-limit';
import { Header, Pax } from 'tar';
import { SMALL_FILE_BYTES } from '../../core/files.ts';
import { count } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { toRegistryManifest } from '../clean-manifest.ts';
import { hasPackScript, type Manifest } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { resolveClosure, type SourcePackage } from '../source/closure.ts';
import { NO_REVISION, readRevision } from '../source/revision.ts';
import { readContents, type Contents } from './contents.ts';
import { requireEntryPoints } from './entry-points.ts';
import { stampPackages, type StampedPackage } from './stamped.ts';
import { listWarnings } from './warnings.ts';

const BLOCK = 512;
/** The date that npm gives every entry, so that the same files make the same bytes. */
const mtime = new Date('1985-10-26T08:15:00Z');

export interface PackedPackage extends StampedPackage {
  /** The manifest as the registry holds it. */
  metadata: Manifest;
  tarball: string;
  integrity: string;
  bytes: number;
}

/** A prepack script may need its dependencies built. */
async function readInOrder(job: Job, packages: readonly SourcePackage[]): Promise<Contents[]> {
  const contents: Contents[] = [];
  for (const source of packages) contents.push(await readContents(job, source));
  return contents;
}

/** Works out what is to be installed, file by file, and names the mistakes that npm would let through. */
export function checkPack(job: Job): Promise<StampedPackage[]> {
  const warnings: string[] = [];
  const stamp = async (): Promise<StampedPackage[]> => {
    const { workspace, packages, ...closure } = await resolveClosure(job.request);
    const dirs = packages.flatMap((source) => (source.kind === 'folder' ? [source.dir] : []));
    const asking = workspace ? readRevision(workspace.root, dirs) : Promise.resolve(NO_REVISION);
    // Git has to answer before any pack script writes to the checkout.
    if (packages.some(({ manifest }) => hasPackScript(manifest))) await asking;
    const [revision, contents] = await Promise.all([asking, readInOrder(job, packages)]);
    requireEntryPoints(contents);
    warnings.push(...closure.warnings, ...listWarnings(contents));
    return stampPackages(contents, revision);
  };
  return check(job.sandbox.tracer, 'install.pack', stamp, ({ length }) => ({
    note: `stamped ${count(length, 'package')}`,
    warnings,
  }));
}

/** The blocks of a tar archive. tar's own packer reads only from disk, and the stamped manifest is not there. */
async function* archive({ dir, entries }: StampedPackage): AsyncGenerator<Buffer> {
  for (const { size, content, executable, ...entry } of entries) {
    const [name, file] = [`package/${entry.path}`, path.join(dir, entry.path)];
    const block = Buffer.alloc(BLOCK);
    const header = new Header({ path: name, size, mode: executable ? 0o755 : 0o644, mtime, type: 'File' });
    if (header.encode(block)) yield new Pax({ path: name, mtime }).encode();
    yield block;
    if (content ?? size < SMALL_FILE_BYTES) yield content ?? readFileSync(file);
    else yield* createReadStream(file) as AsyncIterable<Buffer>;
    yield Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
  }
  yield Buffer.alloc(2 * BLOCK);
}

export async function writeTarballs(
  packages: readonly StampedPackage[],
  folder: string,
): Promise<PackedPackage[]> {
  await mkdir(folder, { recursive: true });
  return pLimit(4).map(packages, async (stamped) => {
    const metadata = await toRegistryManifest(stamped.manifest, stamped.dir, stamped.npmFolder);
    // "+" is in no package name, so @a/b-c and @a-b/c get different files.
    const tarball = path.resolve(
      folder,
      `${stamped.name.replace(/^@/, '').replace('/', '+')}-${stamped.version}.tgz`,
    );
    const hash = createHash('sha512');
    const gzip = createGzip().on('data', (chunk: Buffer) => hash.update(chunk));
    await pipeline(archive(stamped), gzip, createWriteStream(tarball));
    return {
      ...stamped,
      metadata,
      tarball,
      integrity: `sha512-${hash.digest('base64')}`,
      bytes: statSync(tarball).size,
    };
  });
}
