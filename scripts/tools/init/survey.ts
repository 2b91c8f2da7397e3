import { existsSync } from 'node:fs';
import path from 'node:path';
import { readManifest } from '../../../drivers/install/clean-manifest.ts';
import {
  fitsRange,
  isLocation,
  listBins,
  listDependencies,
  type Manifest,
} from '../../../drivers/install/manifest.ts';
import { readWorkspace, type Manager, type Workspace } from '../../../drivers/install/source/workspace.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { readTextIfPresent } from '../../../drivers/core/json.ts';
import { list } from '../../../drivers/core/text.ts';

/** What can be told of a monorepo from its manifests. */
export interface Survey {
  root: string;
  name: string;
  manager: Manager;
  hasLockFile: boolean;
  hasBuildScript: boolean;
  scopes: string[];
  /** Whether every package is in one of the scopes, and nothing else that the repository uses is. */
  ownsScopes: boolean;
  /** The bins of each published package. */
  bins: Map<string, string[]>;
  /** The published packages that can be imported by their name. */
  importable: string[];
  /** What a user installs: the packages with a bin, or else those that no other needs. */
  entries: string[];
  /** Published packages that an install of the entries does not bring. */
  unreached: string[];
  /** Dependencies on a sibling in a range that the sibling's version does not meet. */
  unmet: { by: string; spec: string }[];
}

const LOCK_FILES = ['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];
/** How each of the lock files names a scoped package from a registry. */
const LOCKED_SCOPE = /(@[\w.~-]+)\/[\w.~-]+(?:\/-\/|@\d|@npm:[\d.]+"$)/gm;

/** The scopes of which something comes from a registry, as far as the manifests and the lock file tell. */
async function listRemoteScopes(
  { root, members }: Workspace,
  packages: readonly Manifest[],
): Promise<Set<string>> {
  const locks = await Promise.all(LOCK_FILES.map((file) => readTextIfPresent(path.join(root, file))));
  const names = packages.flatMap(listDependencies).flatMap(({ name }) => (members.has(name) ? [] : name));
  return new Set([
    ...names.map((name) => name.split('/')[0] ?? ''),
    ...[...locks.join('\n').matchAll(LOCKED_SCOPE)].map(([, scope = '']) => scope),
  ]);
}

/** Follows the dependencies between the published packages. */
function follow(packages: readonly Manifest[], entries: string[]): Pick<Survey, 'unreached' | 'unmet'> {
  const byName = new Map(packages.map((manifest) => [manifest.name, manifest]));
  const reached = new Set(entries);
  const unmet: Survey['unmet'] = [];
  // A Set's loop also visits what is added to it.
  for (const by of reached) {
    for (const { name, range } of listDependencies(byName.get(by) ?? {})) {
      const sibling = byName.get(name);
      if (sibling && (isLocation(range) || fitsRange(sibling.version, range))) reached.add(name);
      else if (sibling) unmet.push({ by, spec: `${name}@${range}` });
    }
  }
  return { unreached: [...byName.keys()].filter((name) => !reached.has(name)), unmet };
}

function chooseEntries(packages: readonly Manifest[]): string[] {
  const needed = new Set(packages.flatMap(listDependencies).map(({ name }) => name));
  const withBins = packages.filter((manifest) => Object.keys(listBins(manifest)).length > 0);
  const tops = packages.filter(({ name }) => !needed.has(name));
  return ([withBins, tops].find((some) => some.length > 0) ?? packages).map(({ name }) => name);
}

interface Published {
  dir: string;
  manifest: Manifest;
}

/** Types, JSON settings and packages with only subpaths have nothing that a plain import loads. */
function isImportable({ dir, manifest: { exports, main } }: Published): boolean {
  if (!exports) return main ? !main.endsWith('.json') : existsSync(path.join(dir, 'index.js'));
  const hasSubpaths = Object.keys(exports).some((key) => key.startsWith('.'));
  return /\.([cm]?js|(?<!\.d\.)[cm]?ts)"/.test(
    JSON.stringify(hasSubpaths ? Reflect.get(exports, '.') : exports),
  );
}

async function listPublished({ root, members }: Workspace): Promise<Published[]> {
  const all = await Promise.all(
    [...members.values()]
      .filter((member) => !member.private && member.version)
      .map(async ({ dir }) => ({ dir, manifest: await readManifest(dir) })),
  );
  // Not every root that only holds the workspace is marked private.
  const isHolder = ({ dir, manifest }: Published): boolean =>
    all.length > 1 && dir === root && !['main', 'exports', 'bin', 'files'].some((field) => field in manifest);
  return all.filter((one) => !isHolder(one) || isImportable(one));
}

export async function surveyRepo(dir: string, wanted?: string[]): Promise<Survey> {
  if (!existsSync(path.join(dir, 'package.json')))
    throw new UsageError(
      `There is no package.json in ${path.resolve(dir)}.`,
      "Run init in the monorepo's root.",
    );
  const workspace = await readWorkspace(dir);
  const { root, members, manifest: own, manager = 'npm' } = workspace;
  const found = await listPublished(workspace);
  const published = found.map(({ manifest }) => manifest);
  const names = published.map(({ name }) => name);
  if (published.length === 0)
    throw new UsageError(
      `${root} has no published package; it has ${list([...members.keys()]) || 'no named package'}.`,
      'A published package has a version, and is not marked private.',
    );
  const unknown = wanted?.filter((name) => !names.includes(name)) ?? [];
  if (unknown.length > 0)
    throw new UsageError(`--package: ${root} publishes no ${list(unknown)}.`, `It publishes ${list(names)}.`);
  const scopes = [...new Set(names.flatMap((name) => /^@[^/]+/.exec(name) ?? []))].sort();
  const remote = await listRemoteScopes(workspace, published);
  const entries = wanted ?? chooseEntries(published);
  return {
    root,
    name: own.name ?? path.basename(root),
    manager,
    hasLockFile: [...LOCK_FILES, 'npm-shrinkwrap.json'].some((file) => existsSync(path.join(root, file))),
    hasBuildScript: 'build' in own.scripts,
    scopes,
    ownsScopes: names.every((name) => name.startsWith('@')) && !scopes.some((scope) => remote.has(scope)),
    bins: new Map(published.map((manifest) => [manifest.name, Object.keys(listBins(manifest))])),
    importable: found.filter(isImportable).map(({ manifest }) => manifest.name),
    entries,
    ...follow(published, entries),
  };
}
