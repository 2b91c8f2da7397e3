import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { UsageError } from '../../core/errors.ts';
import { isDirectory } from '../../core/files.ts';
import { readJsonInput, readTextIfPresent } from '../../core/json.ts';
import { describeIssues } from '../../core/text.ts';

export interface Member {
  dir: string;
  version?: string;
  private: boolean;
  /** Another folder with a package of this name, as test fixtures often have. It matters only if the name is needed. */
  twin?: string;
}

export type Manager = 'npm' | 'pnpm' | 'yarn' | 'yarn 1' | 'bun';

export interface Workspace {
  root: string;
  manifest: z.output<typeof rootSchema>;
  members: Map<string, Member>;
  /** Ranges by catalog and package. The unnamed catalog is "default". */
  catalogs: Record<string, Record<string, string> | undefined>;
  /** Undefined when nothing in the root tells. */
  manager?: Manager;
  /** Lerna publishes with code of its own, whatever the manager. */
  hasLerna: boolean;
}

const ranges = z.record(z.string(), z.string());
const catalogsSchema = z.object({
  catalog: ranges.optional(),
  catalogs: z.record(z.string(), ranges).optional(),
});
const globsSchema = z.object({ packages: z.array(z.string()).nullish() });
const declarationSchema = z.object({
  packageManager: z.string().default(''),
  workspaces: z.union([z.array(z.string()).transform((packages) => ({ packages })), globsSchema]).optional(),
});
const memberSchema = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  private: z.unknown().optional().transform(Boolean),
});
const rootSchema = memberSchema.extend({
  // Bun reads catalogs here too.
  ...catalogsSchema.shape,
  packageManager: z.string().default(''),
  scripts: z.record(z.string(), z.unknown()).default({}),
  workspaces: z.union([z.array(z.string()).transform(() => undefined), catalogsSchema]).optional(),
});

/** Reads a JSON or YAML file in the workspace's root, and gives undefined when there is none. */
export type ReadRootFile = <T>(name: string, schema: z.ZodType<T>) => T | undefined | Promise<T | undefined>;

/**
 * The globs of a workspace's members, as npm, Yarn, pnpm or Lerna declares them. They have forward slashes, and one
 * that starts with "!" takes away. The caller reads the files, so that it can report a broken one in its own way.
 */
export async function readWorkspaceGlobs(read: ReadRootFile): Promise<{ globs: string[]; byPnpm: boolean }> {
  const manifest = await read('package.json', declarationSchema);
  const pnpm = await read('pnpm-workspace.yaml', globsSchema);
  // A repo that declares both is published by npm, unless it says otherwise.
  const byPnpm = pnpm !== undefined && (!manifest?.workspaces || manifest.packageManager.startsWith('pnpm@'));
  const declared =
    (byPnpm ? pnpm : manifest?.workspaces)?.packages ??
    pnpm?.packages ??
    (await read('lerna.json', globsSchema))?.packages;
  const globs = (declared ?? []).map((pattern) =>
    pattern
      .replaceAll('\\', '/')
      .replace(/^(!?)\.?\//, '$1')
      .replace(/\/+$/, ''),
  );
  return { globs, byPnpm };
}

async function readIfPresent<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await readTextIfPresent(file);
  if (text === undefined) return undefined;
  if (file.endsWith('.json')) return readJsonInput(file, schema);
  const { parseYaml } = await import('../../core/yaml.ts');
  // Every scalar stays text: the range 1.10 is not the number 1.1.
  const yaml = parseYaml(text, { schema: 'failsafe' });
  if (!yaml.ok) throw new UsageError(`${file}: ${yaml.why} (line ${yaml.line}).`);
  const data = yaml.value;
  const filled =
    typeof data === 'object' && data ? Object.entries(data).filter(([, value]) => value !== '') : [];
  const parsed = schema.safeParse(Object.fromEntries(filled));
  if (!parsed.success) throw new UsageError(`${file}: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

async function readMembers(root: string, globs: string[]): Promise<Map<string, Member>> {
  const files = await glob(
    globs.map((pattern) => `${pattern}/package.json`),
    { cwd: root, ignore: ['**/node_modules/**'], expandDirectories: false },
  );
  const members = new Map<string, Member>();
  for (const file of files.sort().map((name) => path.join(root, name))) {
    const [dir, manifest] = [path.dirname(file), await readJsonInput(file, memberSchema)];
    if (!manifest.name) continue;
    const member = { dir, version: manifest.version, private: manifest.private };
    const first = members.get(manifest.name);
    // The name stands for the package that is published.
    if (!first || (first.private && !member.private)) members.set(manifest.name, member);
    else if (first.private === member.private && (await realpath(first.dir)) !== (await realpath(dir)))
      first.twin ??= dir;
  }
  return members;
}

function detectManager(root: string, declared: string, byPnpm: boolean): Manager | undefined {
  const has = (...files: string[]): boolean => files.some((file) => existsSync(path.join(root, file)));
  if (/^yarn@1\b/.test(declared)) return 'yarn 1';
  const named = (['npm', 'pnpm', 'yarn', 'bun'] as const).find((name) => declared.startsWith(`${name}@`));
  if (named) return named;
  if (byPnpm) return 'pnpm';
  if (has('.yarnrc.yml')) return 'yarn';
  // Bun can write a yarn.lock beside its own.
  if (has('bun.lock', 'bun.lockb')) return 'bun';
  if (has('package-lock.json')) return 'npm';
  if (has('pnpm-lock.yaml')) return 'pnpm';
  return has('yarn.lock') ? 'yarn 1' : undefined;
}

/** Reads an npm, pnpm, Yarn, Bun or Lerna workspace. A lone package is a workspace of one. */
export async function readWorkspace(folder: string): Promise<Workspace> {
  if (!(await isDirectory(folder))) {
    throw new UsageError(`workspace: ${folder} is not a folder.`, "Give the path of the monorepo's root.");
  }
  const root = await realpath(folder);
  const read: ReadRootFile = (name, schema) => readIfPresent(path.join(root, name), schema);
  const manifest = await readJsonInput(path.join(root, 'package.json'), rootSchema);
  const { globs, byPnpm } = await readWorkspaceGlobs(read);
  const yarn = await read('.yarnrc.yml', catalogsSchema);
  const members = await readMembers(root, globs);
  if (manifest.name && !members.has(manifest.name))
    members.set(manifest.name, { dir: root, version: manifest.version, private: manifest.private });
  const catalogs: Workspace['catalogs'] = {};
  for (const source of [
    manifest,
    manifest.workspaces,
    await read('pnpm-workspace.yaml', catalogsSchema),
    yarn,
  ])
    Object.assign(catalogs, source?.catalogs, source?.catalog && { default: source.catalog });
  const manager = detectManager(root, manifest.packageManager, byPnpm);
  return { root, manifest, members, catalogs, manager, hasLerna: existsSync(path.join(root, 'lerna.json')) };
}
