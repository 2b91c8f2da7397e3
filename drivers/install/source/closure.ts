import validVersion from 'semver/functions/valid.js';
import { inScope, isSealed } from '../schema.ts';
import { CheckFailure, combineFailures, UsageError } from '../../core/errors.ts';
import { list } from '../../core/text.ts';
import { readManifest } from '../clean-manifest.ts';
import {
  fitsRange,
  isLocation,
  listBundled,
  listDependencies,
  namesAnotherMachine,
  type Dependency,
  type Manifest,
} from '../manifest.ts';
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
  const { dir, twin } = workspace?.members.get(name) ?? {};
  if (!workspace || !dir) return undefined;
  if (twin) throw new UsageError(`Two workspace packages are named ${name}: ${dir} and ${twin}.`);
  const manifest = await readManifest(dir);
  return { kind: 'folder', dir, workspace, manifest: toPublishedManifest(manifest, dir, workspace) };
}

type Sibling = Pick<Manifest, 'version' | 'private'>;

function findSibling({ workspace, tarballs }: Sources, name: string): Sibling | undefined {
  const member = workspace?.members.get(name);
  // A private root often bears the name of the product, and no package manager links it.
  return (
    tarballs.get(name)?.manifest ?? (member?.private && member.dir === workspace?.root ? undefined : member)
  );
}

/** Why npm would not end up with this source's copy of a dependency. */
function findMistake({ name, range }: Dependency, sibling?: Sibling): string | undefined {
  if (isLocation(range)) return `${name} as "${range}", a URL or path, so npm would fetch it from there`;
  if (!sibling) return `${name}, which is in scope but not among the packages to pack`;
  if (sibling.private) return `${name}, which is private and so never published`;
  if (fitsRange(sibling.version, range)) return undefined;
  return `${name}@${range}, which its sibling's version ${sibling.version ?? '(none)'} does not satisfy`;
}

/** What a dependency means for the install. With no field set, it is a third party's package. */
interface Ruling {
  packed?: boolean;
  mistake?: string;
  warning?: string;
}

function judge(
  request: InstallRequest,
  sources: Sources,
  dependent: SourcePackage,
  dependency: Dependency,
): Ruling {
  const { folder, name, range } = dependency;
  const { scopes, external } = request;
  if (isSealed(request, folder) && !inScope(scopes, name))
    return { mistake: `${folder} as an alias of ${name}, which puts a foreign package at an in-scope path` };
  if (external.includes(name) || external.includes(`${name}@${range}`)) return {};
  const sibling = findSibling(sources, name);
  if (!sibling && !isSealed(request, name)) return {};
  // A build makes the binary for its own machine, and npm would pass over the others.
  if (!sibling && dependency.optional && !isLocation(range) && namesAnotherMachine(name)) return {};
  // It travels in its dependent's tarball, so it needs no registry. So does all that a private package needs.
  if (listBundled(dependent.manifest).includes(folder) || dependent.manifest.private) {
    if (sibling) return { packed: true };
    if (dependent.kind === 'tarball') return {};
  }
  const mistake = findMistake(dependency, sibling);
  if (!mistake) return { packed: true };
  if (inScope(scopes, name)) return { mistake };
  // A fixture that happens to have the name of a third party's package.
  if (sibling?.private && !isLocation(range) && !fitsRange(sibling.version, range)) return {};
  return scopes.length > 0
    ? { warning: `${mistake}. It is outside the scopes, so it does not come from this source` }
    : { mistake };
}

/** The entry packages, and every package of the source that npm installs with them. */
export async function resolveClosure(request: InstallRequest): Promise<Closure> {
  const sources = await readSources(request);
  const seen = new Set<string>();
  const closure: Closure = { workspace: sources.workspace, packages: [], warnings: [] };
  const mistakes: string[] = [];

  const visit = async (name: string): Promise<void> => {
    const source = seen.has(name) ? undefined : await load(sources, name);
    if (!source) return;
    seen.add(name);
    const { manifest } = source;
    if (manifest.private && request.packages.includes(name))
      mistakes.push(`The entry package ${name} is private, and so never published`);
    if (!manifest.private && !validVersion(manifest.version, { loose: true }))
      mistakes.push(`${name} has no valid version`);
    for (const dependency of listDependencies(manifest)) {
      const { packed, mistake, warning } = judge(request, sources, source, dependency);
      if (packed) await visit(dependency.name);
      if (mistake) mistakes.push(`${name} depends on ${mistake}`);
      if (warning) closure.warnings.push(`${name} depends on ${warning}.`);
    }
    closure.packages.push(source);
  };

  for (const name of request.packages) await visit(name);
  if (mistakes.length === 0) return closure;
  const { message, seen: others } = combineFailures(mistakes).problem;
  const fix = /not among|not satisfy/.test(message)
    ? 'Correct that package.json. If the registry is meant to supply it, list it in "external", as NAME or NAME@RANGE.'
    : undefined;
  throw new CheckFailure(message, { seen: others, fix });
}
