import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  listBins,
  listDependencies,
  manifestSchema,
  type Manifest,
} from '../../../drivers/install/manifest.ts';
import { readWorkspace } from '../../../drivers/install/source/workspace.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { readJsonInput } from '../../../drivers/core/json.ts';
import { list } from '../../../drivers/core/text.ts';

export type Manager = 'npm' | 'pnpm' | 'yarn' | 'yarn 1';

/** What can be told of a monorepo from its manifests. */
export interface Survey {
  root: string;
  name: string;
  manager: Manager;
  hasBuildScript: boolean;
  scopes: string[];
  /** The bins of each published, scoped package. */
  bins: Map<string, string[]>;
  /** What a user installs: the packages with a bin, or else those that no other needs. */
  entries: string[];
  unscoped: string[];
}

function detectManager(root: string, declared: string): Manager {
  const has = (file: string): boolean => existsSync(path.join(root, file));
  const named = /^(npm|pnpm|yarn)@/.exec(declared)?.[1];
  const locks = { npm: 'package-lock.json', pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock' };
  const found = named ?? Object.entries(locks).find(([, lock]) => has(lock))?.[0];
  if (found === 'yarn') return (named ? /^yarn@1\b/.test(declared) : !has('.yarnrc.yml')) ? 'yarn 1' : 'yarn';
  return found === 'pnpm' || (!found && has('pnpm-workspace.yaml')) ? 'pnpm' : 'npm';
}

function chooseEntries(packages: readonly Manifest[]): string[] {
  const needed = new Set(packages.flatMap(listDependencies).map(({ name }) => name));
  const withBins = packages.filter((manifest) => Object.keys(listBins(manifest)).length > 0);
  const tops = packages.filter(({ name }) => !needed.has(name));
  return ([withBins, tops].find((some) => some.length > 0) ?? packages).map(({ name }) => name);
}

export async function surveyRepo(dir: string): Promise<Survey> {
  if (!existsSync(path.join(dir, 'package.json')))
    throw new UsageError(
      `There is no package.json in ${path.resolve(dir)}.`,
      "Run init in the monorepo's root.",
    );
  const { root, members, manifest: own } = await readWorkspace(dir);
  const manifests = await Promise.all(
    [...members.values()].map((member) =>
      readJsonInput(path.join(member.dir, 'package.json'), manifestSchema),
    ),
  );
  const published = manifests.filter((manifest) => !manifest.private);
  const scoped = published.filter(({ name }) => name.startsWith('@'));
  if (scoped.length === 0)
    throw new UsageError(
      `${root} has no published package in a scope; it has ${list([...members.keys()]) || 'no named package'}.`,
      'Only a scope can be routed away from the registry. Name the packages "@scope/name", and do not mark them private.',
    );
  return {
    root,
    name: own.name ?? path.basename(root),
    manager: detectManager(root, own.packageManager),
    hasBuildScript: 'build' in own.scripts,
    scopes: [...new Set(scoped.map(({ name }) => name.slice(0, name.indexOf('/'))))].sort(),
    bins: new Map(scoped.map((manifest) => [manifest.name, Object.keys(listBins(manifest))])),
    entries: chooseEntries(scoped),
    unscoped: published.filter((manifest) => !scoped.includes(manifest)).map(({ name }) => name),
  };
}
