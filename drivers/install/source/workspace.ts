import { realpathSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { errorMessage, UsageError } from '../../core/errors.ts';
import { isDirectory } from '../../core/files.ts';
import { readJsonInput, readTextIfPresent } from '../../core/json.ts';
import { describeIssues } from '../../core/text.ts';

export interface Member {
  dir: string;
  version?: string;
}

export interface Workspace {
  root: string;
  members: Map<string, Member>;
  /** Ranges by catalog and package. The unnamed catalog is "default". */
  catalogs: Record<string, Record<string, string> | undefined>;
  /** pnpm and Yarn 2+ let `publishConfig` replace manifest fields; npm does not. */
  appliesPublishConfig: boolean;
  /** Whether the root has a build script. */
  builds: boolean;
}

const catalog = z.record(z.string(), z.string());
const layoutSchema = z.looseObject({
  packages: z.array(z.string()).optional(),
  catalog: catalog.optional(),
  catalogs: z.record(z.string(), catalog).optional(),
});
type Layout = z.infer<typeof layoutSchema>;

const memberSchema = z.looseObject({ name: z.string().optional(), version: z.string().optional() });
const rootSchema = memberSchema.extend({
  packageManager: z.string().optional(),
  scripts: z.record(z.string(), z.unknown()).default({}),
  workspaces: z
    .union([z.array(z.string()).transform((packages): Layout => ({ packages })), layoutSchema])
    .optional(),
});

async function readYamlLayout(file: string): Promise<Layout | undefined> {
  const text = await readTextIfPresent(file);
  if (text === undefined) return undefined;
  const { parse } = await import('yaml');
  let data: unknown;
  try {
    // Every scalar stays text: the range 1.10 is not the number 1.1.
    data = parse(text, { schema: 'failsafe' });
  } catch (error) {
    throw new UsageError(
      `${file}: not valid YAML: ${errorMessage(error).split('\n')[0]?.replace(/:$/, '') ?? ''}.`,
    );
  }
  const filled =
    typeof data === 'object' && data ? Object.entries(data).filter(([, value]) => value !== '') : [];
  const layout = layoutSchema.safeParse(Object.fromEntries(filled));
  if (!layout.success) throw new UsageError(`${file}: ${describeIssues(layout.error)}.`);
  return layout.data;
}

async function readMembers(root: string, patterns: string[]): Promise<Map<string, Member>> {
  const globs = patterns.map((pattern) =>
    pattern
      .replaceAll('\\', '/')
      .replace(/^(!?)\.?\//, '$1')
      .replace(/\/+$/, ''),
  );
  const files = await glob(
    globs.map((pattern) => `${pattern}/package.json`),
    { cwd: root, ignore: ['**/node_modules/**'], expandDirectories: false },
  );
  const found = await Promise.all(
    files.sort().map(async (file) => ({
      dir: path.dirname(path.join(root, file)),
      manifest: await readJsonInput(path.join(root, file), memberSchema),
    })),
  );
  const members = new Map<string, Member>();
  for (const { dir, manifest } of found) {
    if (!manifest.name) continue;
    const twin = members.get(manifest.name);
    if (twin && realpathSync(twin.dir) !== realpathSync(dir)) {
      throw new UsageError(`Two workspace packages are named ${manifest.name}: ${twin.dir} and ${dir}.`);
    }
    members.set(manifest.name, { dir, version: manifest.version });
  }
  return members;
}

/** Reads an npm, pnpm or Yarn workspace. A lone package is a workspace of one. */
export async function readWorkspace(folder: string): Promise<Workspace> {
  if (!(await isDirectory(folder))) {
    throw new UsageError(`workspace: ${folder} is not a folder.`, "Give the path of the monorepo's root.");
  }
  const root = await realpath(folder);
  const [manifest, pnpm, yarn] = await Promise.all([
    readJsonInput(path.join(root, 'package.json'), rootSchema),
    readYamlLayout(path.join(root, 'pnpm-workspace.yaml')),
    readYamlLayout(path.join(root, '.yarnrc.yml')),
  ]);
  const layouts = [manifest.workspaces, pnpm, yarn].filter((layout) => layout !== undefined);
  // A repo that declares both is published by npm, unless it says otherwise.
  const byPnpm = pnpm !== undefined && (!manifest.workspaces || /^pnpm@/.test(manifest.packageManager ?? ''));
  const members = await readMembers(root, (byPnpm ? pnpm : manifest.workspaces)?.packages ?? []);
  if (manifest.name && !members.has(manifest.name))
    members.set(manifest.name, { dir: root, version: manifest.version });
  const catalogs: Workspace['catalogs'] = {};
  for (const layout of layouts)
    Object.assign(catalogs, layout.catalogs, layout.catalog && { default: layout.catalog });
  const builds = Object.keys(manifest.scripts).some((name) => /^build\b/.test(name));
  return { root, members, catalogs, builds, appliesPublishConfig: byPnpm || yarn !== undefined };
}
