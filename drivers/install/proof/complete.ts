import { inScope } from '../schema.ts';
import { combineFailures } from '../../core/errors.ts';
import { dependenciesOf, type Dependency } from '../manifest.ts';
import type { InstallRequest } from '../request.ts';
import { nameOf, resolveFrom, type InstalledCopy } from './installed.ts';

/** Whether a package is built for another OS or CPU, which is the one good reason for its absence. */
export type Excuse = (dependency: Dependency) => Promise<boolean> | boolean;

/** The entry packages are there, and so is each in-scope dependency, where its dependent would look. */
export async function requireComplete(
  copies: readonly InstalledCopy[],
  { packages, scopes }: Pick<InstallRequest, 'packages' | 'scopes'>,
  excused: Excuse,
): Promise<void> {
  const absent = packages
    .filter((name) => !copies.some(({ parent, folder }) => !parent && folder === name))
    .map((name) => `The entry package ${name} is not installed`);
  for (const copy of copies) {
    for (const dependency of dependenciesOf(copy.manifest)) {
      const { name, folder, optional } = dependency;
      if (!inScope(scopes, name) || resolveFrom(copy, folder)) continue;
      if (optional && (await excused(dependency))) continue;
      const hint = optional ? '; npm drops an optional dependency that fails to download or to build' : '';
      absent.push(`${name} is not installed, though ${nameOf(copy)} depends on it${hint}`);
    }
  }
  if (absent.length > 0) throw combineFailures([...new Set(absent)]);
}
