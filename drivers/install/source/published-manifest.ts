import path from 'node:path';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import type { Manifest } from '../manifest.ts';
import type { Manager, Member, Workspace } from './workspace.ts';

const RANGE_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies', 'devDependencies'] as const;
const PROTOCOL = /^(catalog|jsr):|workspace:/;

const YARN_FIELDS = ['bin', 'browser', 'exports', 'imports', 'main', 'module', 'type'];

/** The fields that `publishConfig` replaces, as in pnpm 10 and Yarn 4. npm, Yarn 1 and Bun replace none. */
const REPLACED_FIELDS: Partial<Record<Manager, string[]>> = {
  yarn: YARN_FIELDS,
  pnpm: [
    ...YARN_FIELDS,
    ...['engines', 'os', 'cpu', 'libc', 'types', 'typings', 'typesVersions'],
    ...['es2015', 'esnext', 'umd:main', 'unpkg'],
  ],
};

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

/** JSR serves `@scope/name` to npm as `@jsr/scope__name`. */
function jsrRange(folder: string, spec: string): string | undefined {
  const [, scope, name, range] =
    /^@([^/]+)\/([^@]+)(@.+)?$/.exec(spec.startsWith('@') ? spec : `${folder}@${spec}`) ?? [];
  return scope && name ? `npm:@jsr/${scope}__${name}${range ?? ''}` : undefined;
}

function publishedRange(workspace: Workspace, dir: string, folder: string, spec: string): string | undefined {
  const range = spec.startsWith('catalog:')
    ? workspace.catalogs[spec.slice(8).trim() || 'default']?.[folder]
    : spec;
  if (range?.startsWith('jsr:')) return jsrRange(folder, range.slice(4));
  if (!range?.includes('workspace:')) return range;
  // A peer's range may be "^1.0.0 || workspace:^".
  const choices = range
    .split(/\s*\|\|\s*/)
    .map((one) =>
      one.startsWith('workspace:') ? workspaceRange(workspace, dir, folder, one.slice(10)) : one,
    );
  return choices.includes(undefined) ? undefined : choices.join(' || ');
}

function explainUnresolved(spec: string): string {
  if (spec.startsWith('catalog:')) return 'that catalog has no such entry';
  return spec.startsWith('jsr:')
    ? 'a JSR package needs a scope'
    : 'the workspace has no such package with a version';
}

/** A workspace package's manifest as its package manager would publish it. npm understands none of the protocols. */
export function toPublishedManifest(manifest: Manifest, dir: string, workspace: Workspace): Manifest {
  const published = { ...manifest };
  const byNpm = workspace.manager === 'npm' && !workspace.hasLerna;
  for (const field of RANGE_FIELDS) {
    if (!manifest[field]) continue;
    const rewritten = Object.entries(manifest[field]).map(([folder, spec]): [string, string] => {
      const range = publishedRange(workspace, dir, folder, spec);
      if (byNpm && field !== 'devDependencies' && PROTOCOL.test(spec))
        throw new CheckFailure(
          `${manifest.name} depends on ${folder} as "${spec}", which npm publishes as it is and cannot install.`,
          { fix: 'Give a version range. If another tool publishes, name it in "packageManager".' },
        );
      // Nothing installs the dev dependencies of a packed package.
      if (range !== undefined || field === 'devDependencies') return [folder, range ?? spec];
      throw new CheckFailure(
        `${manifest.name} depends on ${folder} as "${spec}", but ${explainUnresolved(spec)}.`,
      );
    });
    published[field] = Object.fromEntries(rewritten);
  }
  const fields = workspace.manager && REPLACED_FIELDS[workspace.manager];
  if (!fields) return published;
  const honoursDirectory = workspace.manager === 'pnpm' || workspace.hasLerna;
  if (honoursDirectory && manifest.publishConfig?.directory !== undefined) {
    throw new UsageError(
      `${manifest.name} publishes from publishConfig.directory, which cannot be packed from the workspace.`,
      'Pack with its own package manager, and give the folder of tarballs as the source.',
    );
  }
  const replaced = Object.entries(manifest.publishConfig ?? {}).filter(([key]) => fields.includes(key));
  return { ...published, ...Object.fromEntries(replaced) };
}
