import { statSync } from 'node:fs';
import path, { posix } from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { readDocument, type Place } from './documents.ts';
import { git, inCheckout } from './git.ts';
import { matcher, treeMatcher } from './paths.ts';

export interface Package {
  dir: string;
  name?: string;
  /** Whether the workspace globs cover it. */
  member: boolean;
  manifest: Manifest;
  at(...keys: string[]): Place;
  tests: string[];
}

export interface Repo {
  root: string;
  files: Set<string>;
  dirs: Set<string>;
  packages: Package[];
  tests: string[];
  /** The nearest package at or above a path. */
  owner(file: string): Package;
  /** False for what is ignored, and for the data of tests. */
  counts(file: string): boolean;
}

const names = z.record(z.string(), z.unknown()).catch({});
const layoutSchema = z.looseObject({ packages: z.array(z.string()).nullish() });
const manifestSchema = z.looseObject({
  name: z.string().optional(),
  // npm passes over a script that is no string, and people keep comments there.
  scripts: z.record(z.string(), z.string().catch('')).default({}),
  workspaces: z.union([z.array(z.string()), layoutSchema.transform(({ packages }) => packages)]).optional(),
  packageManager: z.string().optional(),
  dependencies: names,
  devDependencies: names,
});
type Manifest = z.infer<typeof manifestSchema>;

export const CODE = /\.[cm]?[jt]sx?$/;
const TEST_NAME = /(^|[/._-])(test|spec)(-[^/]*)?\.[cm]?[jt]sx?$|\.cy\.[jt]sx?$/;
const TEST_FOLDER = /(^|\/)(__tests__|tests?)\//;
/** Sample projects that tests work on. Their own tests are data, and their manifests may be broken on purpose. */
const TEST_DATA = /(^|\/)(__fixtures__|testdata|(__tests__|tests?)\/(.*\/)?fixtures)\//;
const CACHES = ['node_modules', '.git', '.next', '.cache', '.turbo', '.yarn'];
const OUTPUT = /(?<=^|\/)(dist|build|coverage)\//g;

/** What git would commit, so that a built checkout reads like a fresh one. Links are not followed. */
async function listFiles(root: string): Promise<string[]> {
  const listed =
    inCheckout(root) && (await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'));
  if (listed) return listed.split('\0').filter((file) => file && !/(^|\/)node_modules\//.test(file));
  const ignore = CACHES.map((name) => `**/${name}/**`);
  const all = new Set(await glob('**', { cwd: root, dot: true, followSymbolicLinks: false, ignore }));
  // Output lies beside a manifest. "packages/build" and "src/coverage" are sources.
  return [...all].filter(
    (file) => ![...file.matchAll(OUTPUT)].some(({ index }) => all.has(`${file.slice(0, index)}package.json`)),
  );
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function workspaceGlobs(root: string, manifest: Manifest): string[] {
  const listed = (file: string): string[] | undefined =>
    readDocument(root, file, layoutSchema)?.value.packages ?? undefined;
  const pnpm = listed('pnpm-workspace.yaml');
  const own = manifest.packageManager?.startsWith('pnpm@') ? undefined : manifest.workspaces;
  return (own ?? pnpm ?? listed('lerna.json') ?? []).map((pattern) => pattern.replaceAll('\\', '/'));
}

/** `declaresTests` tells a test from a helper, where the name does not. */
export async function readRepo(
  root: string,
  ignore: readonly string[],
  declaresTests: (file: string) => boolean,
): Promise<Repo> {
  const files = new Set((await listFiles(root)).sort());
  const dirs = new Set(['.']);
  for (const file of files)
    for (let dir = posix.dirname(file); !dirs.has(dir); dir = posix.dirname(dir)) dirs.add(dir);
  const ignored = treeMatcher(ignore);
  const counts = (file: string): boolean =>
    !TEST_DATA.test(file) && !ignored(file) && isFile(path.join(root, file));

  const read = (dir: string, member: boolean): Package => {
    const file = posix.join(dir, 'package.json');
    const document = readDocument(root, file, manifestSchema);
    const manifest = document?.value ?? manifestSchema.parse({});
    const at = (...keys: string[]): Place => document?.at(...keys) ?? { file, line: 1 };
    return { dir, name: manifest.name, member, manifest, at, tests: [] };
  };
  const top = read('.', false);
  const isMember = matcher(workspaceGlobs(root, top.manifest));
  const byDir = new Map([['.', top]]);
  const manifests = [...files].filter((file) => /(^|\/)package\.json$/.test(file));
  if (manifests.length === 0)
    throw new UsageError(`${root} holds no package.json.`, "Give the path of the repository's root.");
  for (const dir of manifests.filter(counts).map((file) => posix.dirname(file))) {
    if (dir === '.') continue;
    const found = read(dir, isMember(dir));
    // A bare {"type": "module"} makes no package.
    if (found.member || found.name || Object.keys(found.manifest.scripts).length > 0) byDir.set(dir, found);
  }
  const owner = (file: string): Package =>
    byDir.get(file) ?? (file === posix.dirname(file) ? top : owner(posix.dirname(file)));

  const tests = [...files].filter(
    (file) =>
      CODE.test(file) &&
      (TEST_NAME.test(file) || TEST_FOLDER.test(file)) &&
      counts(file) &&
      (/\.(test|spec)\.\w+$/.test(file) || declaresTests(file)),
  );
  for (const file of tests) owner(file).tests.push(file);
  return { root, files, dirs, packages: [...byDir.values()], tests, owner, counts };
}
