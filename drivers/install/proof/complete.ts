import { combineFailures } from '../../core/errors.ts';
import { check } from '../../core/tracer.ts';
import { listDependencies, type Dependency } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { inScope } from '../schema.ts';
import { resolveFrom, type InstalledCopy } from './installed.ts';

/**
 * The entry packages are there, and so is each in-scope dependency, where its dependent would look. The one good
 * reason for an optional dependency to be absent is that it is built for another OS or CPU.
 */
export function checkComplete(
  { sandbox, request }: Job,
  copies: readonly InstalledCopy[],
  isForAnotherMachine: (dependency: Dependency) => Promise<boolean> | boolean,
): Promise<void> {
  const prove = async (): Promise<void> => {
    const absent = request.packages
      .filter((name) => !copies.some(({ ancestors, folder }) => ancestors.length === 0 && folder === name))
      .map((name) => `The entry package ${name} is not installed`);
    for (const copy of copies) {
      for (const dependency of listDependencies(copy.manifest)) {
        const { name, folder, optional } = dependency;
        if (!inScope(request.scopes, name) || resolveFrom(copy, folder)) continue;
        if (optional && (await isForAnotherMachine(dependency))) continue;
        const hint = optional ? '; npm drops an optional dependency that fails to download or to build' : '';
        absent.push(`${name} is not installed, though ${copy.name} depends on it${hint}`);
      }
    }
    if (absent.length > 0) throw combineFailures([...new Set(absent)]);
  };
  return check(sandbox.tracer, 'install.complete', prove, () => ({ note: 'no in-scope package is missing' }));
}
