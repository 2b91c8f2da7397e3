import { existsSync } from 'node:fs';
import { combineFailures } from '../../core/errors.ts';
import { list } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { listBundled, listDependencies, type Dependency } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { findBundler, resolveFrom, type InstalledCopy } from './installed.ts';
import { warnOfNpm12 } from './npm-12.ts';

interface Expectation {
  isUnderTest: (name: string) => boolean;
  /** The one good reason for an optional package under test to be absent. */
  isForAnotherMachine: (dependency: Dependency) => Promise<boolean> | boolean;
}

async function explainAbsence(
  { request }: Job,
  copy: InstalledCopy,
  dependency: Dependency,
  { isUnderTest, isForAnotherMachine }: Expectation,
): Promise<string | undefined> {
  const { name, folder, range, optional } = dependency;
  const found = resolveFrom(copy, folder);
  const bundles = listBundled(copy.manifest).includes(folder);
  // npm fetches no bundled package, and one that lies beside its bundler is there by chance.
  if (bundles && !optional && !found?.ancestors.includes(findBundler(copy) ?? copy))
    return `${name} is not installed: ${copy.name} bundles it, but its tarball does not hold it. npm bundles only what lies in the package's own node_modules, not what is hoisted`;
  if (found)
    return existsSync(found.dir)
      ? undefined
      : `${name} is a link to nowhere, since ${copy.name} depends on it as "${range}"`;
  // An installer may build third-party code into the packages.
  const needed = isUnderTest(name)
    ? !optional || !(await isForAnotherMachine(dependency))
    : !optional && folder in (copy.manifest.dependencies ?? {}) && request.install.mode !== 'installer';
  const hint = optional ? '; npm drops an optional dependency that fails to download or to build' : '';
  return needed ? `${name} is not installed, though ${copy.name} depends on it${hint}` : undefined;
}

/** A user's install gives an entry package its own dependencies. Side by side, it can load those of the others too. */
function warnOfHidden({ request }: Job, copies: readonly InstalledCopy[]): string[] {
  const tops = copies.filter(({ ancestors }) => request.install.mode === 'tarball' && ancestors.length === 0);
  const hidden = request.packages.flatMap((entry) => {
    const given = new Set([entry]);
    // A Set's loop also visits what is added to it.
    for (const folder of given)
      for (const { name } of listDependencies(tops.find((copy) => copy.folder === folder)?.manifest ?? {}))
        given.add(name);
    return tops.flatMap(({ name }) => (given.has(name) || request.packages.includes(name) ? [] : name));
  });
  if (hidden.length === 0) return [];
  return [
    `The tarball form lets every entry package load ${list([...new Set(hidden)], ', ', 3)}, so it would hide an undeclared dependency on a sibling. The verdaccio form does not.`,
  ];
}

/** The entry packages are there, and so is each dependency of a package under test, where that package would look. */
export async function checkComplete(
  job: Job,
  copies: readonly InstalledCopy[],
  expectation: Expectation,
): Promise<void> {
  const prove = async (): Promise<string[]> => {
    const absent = job.request.packages
      .filter((name) => !copies.some(({ ancestors, folder }) => ancestors.length === 0 && folder === name))
      .map((name) => `The entry package ${name} is not installed`);
    for (const copy of copies) {
      for (const dependency of listDependencies(copy.manifest)) {
        const why = await explainAbsence(job, copy, dependency, expectation);
        if (why) absent.push(why);
      }
    }
    if (absent.length > 0) throw combineFailures([...new Set(absent)]);
    return [...warnOfHidden(job, copies), ...(await warnOfNpm12(job, copies))];
  };
  await check(job.sandbox.tracer, 'install.complete', prove, (warnings) => ({
    note: 'no in-scope package is missing',
    warnings,
  }));
}
