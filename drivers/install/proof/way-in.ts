import { existsSync } from 'node:fs';
import path from 'node:path';
import { bundledBy, dependenciesOf } from '../manifest.ts';
import { ancestorsOf, nameOf, resolveFrom, withDescendants, type InstalledCopy } from './installed.ts';

function bundleOf(owner: InstalledCopy): Set<InstalledCopy> {
  const inside = (from: InstalledCopy, folders: string[]): InstalledCopy[] =>
    folders.flatMap((folder) => {
      const copy = resolveFrom(from, folder);
      return copy && ancestorsOf(copy).includes(owner) ? [copy] : [];
    });
  const bundle = new Set(inside(owner, bundledBy(owner.manifest)));
  // A Set's loop also visits what is added to it.
  for (const member of bundle) {
    const folders = dependenciesOf(member.manifest).map(({ folder }) => folder);
    for (const copy of inside(member, folders)) bundle.add(copy);
  }
  return bundle;
}

/** The package in whose tarball this copy travelled, if not in its own. */
export function bundlerOf(copy: InstalledCopy): InstalledCopy | undefined {
  return ancestorsOf(copy).findLast((ancestor) => bundleOf(ancestor).has(copy));
}

/** How a copy got round the scope's route, as far as the installed manifests tell. */
export function wayIn(copy: InstalledCopy): string {
  const bundler = bundlerOf(copy);
  if (bundler) return `bundled in ${nameOf(bundler)}`;
  const wanted = withDescendants(copy.parent ? [copy.parent] : copy.neighbours).flatMap((dependent) =>
    dependenciesOf(dependent.manifest)
      .filter(({ folder }) => folder === copy.folder && resolveFrom(dependent, folder) === copy)
      .map((dependency) => ({ by: nameOf(dependent), ...dependency })),
  );
  const byUrl = wanted.find(({ range }) => /[:/\\]/.test(range));
  if (byUrl) return `as a URL dependency of ${byUrl.by}`;
  const alias = wanted.find(({ name, folder }) => name !== folder);
  if (alias) return `through an alias in ${alias.by}`;
  const locker = ancestorsOf(copy).find(({ dir }) => existsSync(path.join(dir, 'npm-shrinkwrap.json')));
  if (locker) return `through the shrinkwrap of ${nameOf(locker)}`;
  if (wanted[0]) return `from a registry, as a dependency of ${wanted[0].by}`;
  return copy.parent ? 'though no package depends on it' : 'as a package of its own';
}
