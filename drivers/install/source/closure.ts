import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validVersion from 'semver/functions/valid.js';
import validRange from 'semver/ranges/valid.js';
import { inScope } from '../schema.ts';
import { combineFailures, UsageError } from '../../core/errors.ts';
import { readJsonInput } from '../../core/json.ts';
import { list } from '../../core/text.ts';
import { listDependencies, manifestSchema, type Dependency, type Manifest } from '../manifest.ts';
import type { InstallRequest } from '../request.ts';
import { toPublishedManifest } from './published-manifest.ts';
import { readTarballFolder, type Tarball } from './tarball-folder.ts';
import { readWorkspace, type Workspace } from './workspace.ts';

/** A package before it is packed: a folder of a workspace, or a ready-made tarball. */
export type SourcePackage = {
  /** As its publisher would publish it. */
  manifest: Manifest;
} & ({ kind: 'folder'; dir: string; workspace: Workspace } | { kind: 'tarball'; file: string });

interface Sources {
  workspace?: Workspace;
  tarballs: Map<string, Tarball>;
}

interface Closure {
  workspace?: Workspace;
  /** Dependencies before their dependents, as far as cycles allow. */
  packages: SourcePackage[];
  warnings: string[];
}

/** Reads what there is to install from, and makes sure that the entry packages are among it. */
async function readSources(request: InstallRequest): Promise<Sources> {
  const workspace = request.workspace ? await readWorkspace(request.workspace) : undefined;
  const tarballs = request.tarballs ? await readTarballFolder(request.tarballs) : new Map<string, Tarball>();
  const twin = [...tarballs].find(([name]) => workspace?.members.has(name));
  if (twin)
    throw new UsageError(
      `${twin[0]} is both in the workspace and in ${twin[1].file}.`,
      'Keep one of the two.',
    );
  const available = [...(workspace?.members.keys() ?? []), ...tarballs.keys()];
  const missing = request.packages.filter((name) => !available.includes(name));
  if (missing.length > 0) {
    const where = [request.workspace, request.tarballs].filter(Boolean).join(' or ');
    const candidates = available.filter((name) => inScope(request.scopes, name));
    throw new UsageError(
      `There is no package ${list(missing)} in ${where}.`,
      `Correct the entry packages or the path. It has ${list(candidates.length ? candidates : available) || 'no packages'}.`,
    );
  }
  return { workspace, tarballs };
}

async function load({ workspace, tarballs }: Sources, name: string): Promise<SourcePackage | undefined> {
  const tarball = tarballs.get(name);
  if (tarball) return { kind: 'tarball', ...tarball };
  const dir = workspace?.members.get(name)?.dir;
  if (!workspace || !dir) return undefined;
  const manifest = await readJsonInput(path.join(dir, 'package.json'), manifestSchema);
  return { kind: 'folder', dir, workspace, manifest: toPublishedManifest(manifest, dir, workspace) };
}

/** Why npm would not end up with this checkout's copy of an in-scope dependency. */
function findMistake(
  { folder, name, range }: Dependency,
  scopes: string[],
  sibling?: Manifest,
): string | undefined {
  if (!inScope(scopes, name))
    return `${folder} as an alias of ${name}, which puts a foreign package at an in-scope path`;
  if (/[:/\\]/.test(range)) return `${name} as "${range}", a URL or path, so npm would fetch it from there`;
  if (!sibling) return `${name}, which is in scope but not among the packages to pack`;
  if (sibling.private) return `${name}, which is private and so never published`;
  const anyVersion = ['', '*', 'latest'].includes(range);
  if (anyVersion || (validRange(range) && satisfies(sibling.version ?? '', range, { loose: true })))
    return undefined;
  return `${name}@${range}, which its sibling's version ${sibling.version ?? '(none)'} does not satisfy`;
}

/** The entry packages and every in-scope package that npm installs with them. */
export async function resolveClosure(request: InstallRequest): Promise<Closure> {
  const sources = await readSources(request);
  const { scopes } = request;
  const loaded = new Map<string, SourcePackage | undefined>();
  const closure: Closure = { workspace: sources.workspace, packages: [], warnings: [] };
  const mistakes: string[] = [];

  const visit = async (name: string): Promise<Manifest | undefined> => {
    if (loaded.has(name)) return loaded.get(name)?.manifest;
    const source = await load(sources, name);
    loaded.set(name, source);
    if (!source) return undefined;
    if (!validVersion(source.manifest.version)) mistakes.push(`${name} has no valid version`);
    for (const dependency of listDependencies(source.manifest)) {
      if (inScope(scopes, dependency.name) || inScope(scopes, dependency.folder)) {
        const sibling = inScope(scopes, dependency.name) ? await visit(dependency.name) : undefined;
        const mistake = findMistake(dependency, scopes, sibling);
        if (mistake) mistakes.push(`${name} depends on ${mistake}`);
      } else if (sources.workspace?.members.has(dependency.name)) {
        closure.warnings.push(
          `${name} depends on its sibling ${dependency.name}, which is outside the scopes and so comes from the registry, not from this checkout.`,
        );
      }
    }
    closure.packages.push(source);
    return source.manifest;
  };

  for (const name of request.packages) {
    if ((await visit(name))?.private)
      mistakes.push(`The entry package ${name} is private, and so never published`);
  }
  if (mistakes.length > 0) throw combineFailures(mistakes);
  return closure;
}
