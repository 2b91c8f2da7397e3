import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { check } from '../../core/tracer.ts';
import { count } from '../../core/text.ts';
import type { Job } from '../npm/client.ts';
import { readSources, resolveClosure } from '../source/closure.ts';
import { NO_REVISION, readRevision } from '../source/revision.ts';
import { readContents, type Contents } from './contents.ts';
import { stampPackages, type StampedPackage } from './stamped.ts';
import { writeTarball } from './tarball.ts';
import { binClashes, requireTargets } from './targets.ts';

interface Survey {
  packages: StampedPackage[];
  warnings: string[];
}

export interface PackedPackage extends StampedPackage {
  tarball: string;
  integrity: string;
  bytes: number;
}

/** Works out what is to be installed, file by file, and names the mistakes that npm would let through. */
async function survey({ sandbox, npm, request }: Job): Promise<Survey> {
  const sources = await readSources(request);
  const closure = await resolveClosure(sources, request);
  const dirs = closure.packages.flatMap((source) => (source.kind === 'folder' ? [source.dir] : []));
  // Before any pack script writes to the checkout.
  const revision = sources.workspace ? await readRevision(sources.workspace.root, dirs) : NO_REVISION;
  const contents: Contents[] = [];
  // In order: a prepack script may need its dependencies built.
  for (const source of closure.packages) contents.push(await readContents(sandbox, npm, request, source));
  requireTargets(contents);
  return {
    packages: stampPackages(contents, revision),
    warnings: [...closure.warnings, ...binClashes(contents)],
  };
}

export async function checkPack(job: Job): Promise<StampedPackage[]> {
  const found = await check(
    job.sandbox.tracer,
    'install.pack',
    () => survey(job),
    ({ packages, warnings }) => ({ note: `stamped ${count(packages.length, 'package')}`, warnings }),
  );
  return found.packages;
}

export async function writeTarballs(
  packages: readonly StampedPackage[],
  folder: string,
): Promise<PackedPackage[]> {
  await mkdir(folder, { recursive: true });
  return pLimit(4).map(packages, async (stamped) => {
    // "+" is in no package name, so @a/b-c and @a-b/c get different files.
    const tarball = path.resolve(folder, `${stamped.name.slice(1).replace('/', '+')}-${stamped.version}.tgz`);
    return { ...stamped, tarball, ...(await writeTarball(tarball, stamped.dir, stamped.entries)) };
  });
}
