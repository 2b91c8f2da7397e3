import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { hasCode } from '../../core/errors.ts';
import { decodeText, parseJson } from '../../core/json.ts';
import {
  fitsRange,
  isLocation,
  STAMP_FIELD,
  listBundled,
  listDependencies,
  readableFields,
  type Manifest,
} from '../manifest.ts';
import { isSealed, type Seal } from '../schema.ts';

/** One package folder in the prefix. */
export interface InstalledCopy {
  dir: string;
  name: string;
  /** Its name under node_modules. That differs from `name` for an alias. */
  folder: string;
  /** The packages in whose node_modules it lies, nearest first. An entry package has none. */
  ancestors: InstalledCopy[];
  /** What lies in the same node_modules, itself included. */
  neighbours: InstalledCopy[];
  children: InstalledCopy[];
  linked: boolean;
  manifest: Partial<Manifest>;
}

function unlessAbsent<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return fallback;
    throw error;
  }
}

function listPackageFolders(modules: string): string[] {
  const names = (dir: string): string[] =>
    unlessAbsent(() => readdirSync(dir), []).filter((name) => !name.startsWith('.'));
  return names(modules).flatMap((name) =>
    name.startsWith('@') ? names(path.join(modules, name)).map((inner) => `${name}/${inner}`) : [name],
  );
}

function readLevel(modules: string, ancestors: InstalledCopy[] = []): InstalledCopy[] {
  const neighbours: InstalledCopy[] = [];
  for (const folder of listPackageFolders(modules)) {
    const dir = path.join(modules, folder);
    const text = unlessAbsent(() => decodeText(readFileSync(path.join(dir, 'package.json'))), '');
    const parsed = parseJson(text, z.unknown());
    const manifest = readableFields(parsed.ok && parsed.value);
    const linked = lstatSync(dir).isSymbolicLink();
    const name = manifest.name ?? folder;
    const copy: InstalledCopy = { dir, name, folder, ancestors, neighbours, children: [], linked, manifest };
    if (!linked) copy.children = readLevel(path.join(dir, 'node_modules'), [copy, ...ancestors]);
    neighbours.push(copy);
  }
  return neighbours;
}

export function withDescendants(level: readonly InstalledCopy[]): InstalledCopy[] {
  return level.flatMap((copy) => [copy, ...withDescendants(copy.children)]);
}

function isInSeal(seal: Seal, { folder, name }: InstalledCopy): boolean {
  return isSealed(seal, folder) || isSealed(seal, name);
}

/** Every copy of the platform's own, at any depth: it has a stamp, or is in scope by its folder or its manifest. */
export function findInScope(modules: string, seal: Seal): InstalledCopy[] {
  return withDescendants(readLevel(modules)).filter(
    (copy) => copy.manifest[STAMP_FIELD] ?? isInSeal(seal, copy),
  );
}

export interface SortedCopies {
  /** What must have come from the source. */
  own: InstalledCopy[];
  /** Published releases of packed packages. Only third parties, or ranges that the source cannot meet, use them. */
  releases: InstalledCopy[];
  all: InstalledCopy[];
}

/** Sorts what is installed, without trusting a stamp to say what is under test. */
export function sortCopies(
  modules: string,
  seal: Seal,
  packed: readonly { name: string; version: string }[],
): SortedCopies {
  const all = withDescendants(readLevel(modules));
  const versions = new Map(packed.map(({ name, version }) => [name, version]));
  const stamped = all.filter(({ name, manifest }) => versions.has(name) && manifest[STAMP_FIELD]);
  const wanted = stamped.flatMap((copy) =>
    listDependencies(copy.manifest)
      .filter(({ name, range }) => versions.has(name) && fitsRange(versions.get(name), range))
      .map(({ folder }) => resolveFrom(copy, folder)),
  );
  // No registry serves a private package, so this one is a part of its bundler.
  const isBundledPart = (copy: InstalledCopy): boolean =>
    Boolean(copy.manifest.private) &&
    !versions.has(copy.name) &&
    stamped.some((one) => one === findBundler(copy));
  const own = all.filter((copy) =>
    isInSeal(seal, copy)
      ? !isBundledPart(copy)
      : wanted.includes(copy) ||
        (versions.has(copy.name) && (copy.ancestors.length === 0 || stamped.includes(copy))),
  );
  return { own, releases: all.filter((copy) => versions.has(copy.name) && !own.includes(copy)), all };
}

/** The copy that Node would load for a dependency. */
export function resolveFrom(copy: InstalledCopy, folder: string): InstalledCopy | undefined {
  const levels = [copy.children, ...[copy, ...copy.ancestors].map(({ neighbours }) => neighbours)];
  return levels.flat().find((other) => other.folder === folder);
}

export function describeCopy(copy: InstalledCopy): string {
  const alias = copy.name === copy.folder ? '' : ` as ${copy.folder}`;
  const above = copy.ancestors.map(({ folder }) => folder);
  const parents = above.length ? ` under ${above.reverse().join(' > ')}` : '';
  return `${copy.name}@${copy.manifest.version ?? '?'}${alias}${parents}`;
}

function listBundle(owner: InstalledCopy): Set<InstalledCopy> {
  const inside = (from: InstalledCopy, folders: string[]): InstalledCopy[] =>
    folders.flatMap((folder) => {
      const copy = resolveFrom(from, folder);
      return copy && copy.ancestors.includes(owner) ? [copy] : [];
    });
  const bundle = new Set(inside(owner, listBundled(owner.manifest)));
  // A Set's loop also visits what is added to it.
  for (const member of bundle) {
    const folders = listDependencies(member.manifest).map(({ folder }) => folder);
    for (const copy of inside(member, folders)) bundle.add(copy);
  }
  return bundle;
}

/** The package in whose tarball this copy travelled, if not in its own. */
export function findBundler(copy: InstalledCopy): InstalledCopy | undefined {
  return copy.ancestors.findLast((ancestor) => listBundle(ancestor).has(copy));
}

/** How a copy got round the scope's route, as far as the installed manifests tell. */
export function describeWayIn(copy: InstalledCopy): string {
  const bundler = findBundler(copy);
  if (bundler) return `bundled in ${bundler.name}`;
  const [parent] = copy.ancestors;
  const wanted = withDescendants(parent ? [parent] : copy.neighbours).flatMap((dependent) =>
    listDependencies(dependent.manifest)
      .filter(({ folder }) => folder === copy.folder && resolveFrom(dependent, folder) === copy)
      .map((dependency) => ({ by: dependent.name, ...dependency })),
  );
  const byUrl = wanted.find(({ range }) => isLocation(range));
  if (byUrl) return `as a URL dependency of ${byUrl.by}`;
  const alias = wanted.find(({ name, folder }) => name !== folder);
  if (alias) return `through an alias in ${alias.by}`;
  const locker = copy.ancestors.find(({ dir }) => existsSync(path.join(dir, 'npm-shrinkwrap.json')));
  if (locker) return `through the shrinkwrap of ${locker.name}`;
  if (wanted[0]) return `from a registry, as a dependency of ${wanted[0].by}`;
  return parent ? 'though no package depends on it' : 'as a package of its own';
}
