import path from 'node:path';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import type { Manifest } from '../manifest.ts';
import type { Member, Workspace } from './workspace.ts';

const RANGE_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies', 'devDependencies'] as const;
const REPLACEABLE_FIELD = /^(bin|main|module|browser|exports|types|typings|type|os|cpu)$/;

/** Undefined when no sibling matches. */
function workspaceRange(workspace: Workspace, dir: string, folder: string, spec: string): string | undefined {
  const alias = /^(@?[^@]+)@(.*)$/.exec(spec);
  // pnpm writes a path from the package, Yarn from the root.
  const atPath = ([, member]: [string, Member]): boolean =>
    spec.includes('/') && [dir, workspace.root].some((base) => path.resolve(base, spec) === member.dir);
  const byPath = [...workspace.members].find(atPath)?.[0];
  const name = byPath ?? alias?.[1] ?? folder;
  const wanted = byPath ? '*' : (alias?.[2] ?? spec);
  const version = workspace.members.get(name)?.version;
  if (version === undefined) return undefined;
  // A bare "*", "^" or "~" stands for the sibling's present version.
  const range = /^[*^~]?$/.test(wanted) ? wanted.replace('*', '') + version : wanted;
  return name === folder ? range : `npm:${name}@${range}`;
}

function publishedRange(workspace: Workspace, dir: string, folder: string, spec: string): string | undefined {
  const range = spec.startsWith('catalog:')
    ? workspace.catalogs[spec.slice(8).trim() || 'default']?.[folder]
    : spec;
  return range?.startsWith('workspace:') ? workspaceRange(workspace, dir, folder, range.slice(10)) : range;
}

/** A workspace package's manifest as pnpm or Yarn would publish it: npm understands neither of their protocols. */
export function toPublishedManifest(manifest: Manifest, dir: string, workspace: Workspace): Manifest {
  const published = { ...manifest };
  for (const field of RANGE_FIELDS) {
    if (!manifest[field]) continue;
    const rewritten = Object.entries(manifest[field]).map(([folder, spec]): [string, string] => {
      const range = publishedRange(workspace, dir, folder, spec);
      // Nothing installs the dev dependencies of a packed package.
      if (range !== undefined || field === 'devDependencies') return [folder, range ?? spec];
      const missing = spec.startsWith('catalog:')
        ? 'that catalog has no such entry'
        : 'the workspace has no such package with a version';
      throw new CheckFailure(`${manifest.name} depends on ${folder} as "${spec}", but ${missing}.`);
    });
    published[field] = Object.fromEntries(rewritten);
  }
  if (!workspace.appliesPublishConfig) return published;
  if (manifest.publishConfig?.directory !== undefined) {
    throw new UsageError(
      `${manifest.name} publishes from publishConfig.directory, which cannot be packed from the workspace.`,
      'Pack with its own package manager, and give the folder of tarballs as the source.',
    );
  }
  const replaced = Object.entries(manifest.publishConfig ?? {}).filter(([key]) =>
    REPLACEABLE_FIELD.test(key),
  );
  return { ...published, ...Object.fromEntries(replaced) };
}
