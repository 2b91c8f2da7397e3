import { existsSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import path, { posix } from 'node:path';
import type { Program } from '@babel/types';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { UsageError } from '../../../../drivers/core/errors.ts';
import { isDirectory } from '../../../../drivers/core/files.ts';
import { askGit } from '../../../../drivers/core/git.ts';
import { readWorkspaceGlobs } from '../../../../drivers/install/source/workspace.ts';
import { jsonTree, readDocument, readOptional, readText, type Position } from './documents.ts';
import { memoize } from './memoize.ts';
import { matcher, treeMatcher } from './paths.ts';
import { declaresTests, parseCode } from './syntax.ts';

export const SETTINGS_FILE = 'testing/audit.json';

const word = z.string().min(1);
const words = z.union([word.transform((one) => [one]), z.array(word)]);
const limit = z.int().min(0).optional();
const settingsSchema = z.strictObject({
  schemaVersion: z.literal(1).optional(),
  prWorkflows: z.array(word).optional(),
  releaseWorkflows: z.array(word).optional(),
  ignore: z.array(word).default([]),
  integration: z.array(word).default([]),
  runBy: z.record(word, words).default({}),
  areas: z.record(word, words).default({}),
  reviewPolicy: z
    .strictObject({
      maxOutstanding: limit,
      maxStale: limit,
      maxWeak: limit,
      acceptModelLabels: z.boolean().optional(),
    })
    .optional(),
});

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.looseObject({
  name: z.string().optional(),
  // npm passes over a script that is no string, and people keep comments there.
  scripts: z.record(z.string(), z.string().catch('')).default({}),
  packageManager: z.string().optional(),
  dependencies: names,
  devDependencies: names,
});

export interface Package {
  dir: string;
  name?: string;
  /** Whether the workspace globs cover it. */
  member: boolean;
  manifest: z.infer<typeof manifestSchema>;
  at(...keys: string[]): Position;
  tests: string[];
}

export interface Repo {
  root: string;
  settings: z.infer<typeof settingsSchema>;
  files: Set<string>;
  dirs: Set<string>;
  packages: Package[];
  /** The packages that the workspace globs cover. */
  members: Package[];
  tests: string[];
  /** The nearest package at or above a path. */
  owner(file: string): Package;
  /** False for what is ignored, and for the data of tests. */
  counts(file: string): boolean;
  /** Many commands name the same configs and scripts, so each is read and parsed once. */
  text(file: string): string | undefined;
  program(file: string): Program | undefined;
}

export const CODE = /\.[cm]?[jt]sx?$/;
const TEST_NAME = /(^|[/._-])(test|spec)(-[^/]*)?\.[cm]?[jt]sx?$|\.cy\.[jt]sx?$/;
const TEST_FOLDER = /(^|\/)(__tests__|tests?)\//;
/** Sample projects that tests work on. Their own tests are data, and their manifests may be broken on purpose. */
const TEST_DATA = /(^|\/)(__fixtures__|testdata|(__tests__|tests?)\/(.*\/)?fixtures)\//;
const CACHES = ['node_modules', '.git', '.next', '.cache', '.turbo', '.yarn'];
const OUTPUT = /(?<=^|\/)(dist|build|coverage)\//g;

const inCheckout = (dir: string): boolean =>
  existsSync(path.join(dir, '.git')) || (dir !== path.dirname(dir) && inCheckout(path.dirname(dir)));

/** What git would commit, so that a built checkout reads like a fresh one. Links are not followed. */
async function listFiles(root: string): Promise<string[]> {
  const listed =
    inCheckout(root) && (await askGit(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'));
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

/** Nothing for code that is missing or does not parse. JSON reads as a module that exports it, or throws. */
function parseModule(file: string, text?: string): Program | undefined {
  if (text === undefined) return undefined;
  const json = /\.jsonc?$/.test(file) && jsonTree(file, text, true);
  const parsed = parseCode(file, json ? `export default ${text}` : text);
  return parsed instanceof SyntaxError ? undefined : parsed;
}

export async function findRoot(dir: string): Promise<string> {
  if (!(await isDirectory(dir))) throw new UsageError(`"${dir}" is not a folder.`);
  return realpath(dir);
}

export const readSettings = (root: string): Repo['settings'] =>
  readOptional(root, SETTINGS_FILE, settingsSchema).value;

export async function readRepo(root: string): Promise<Repo> {
  const settings = readSettings(root);
  const files = new Set((await listFiles(root)).sort());
  const dirs = new Set(['.']);
  for (const file of files)
    for (let dir = posix.dirname(file); !dirs.has(dir); dir = posix.dirname(dir)) dirs.add(dir);
  const ignored = treeMatcher(settings.ignore);
  const counts = (file: string): boolean =>
    !TEST_DATA.test(file) && !ignored(file) && isFile(path.join(root, file));
  const text = memoize((file: string) => readText(root, file));
  const program = memoize((file: string) => parseModule(file, text(file)));

  const manifests = [...files].filter((file) => /(^|\/)package\.json$/.test(file));
  if (manifests.length === 0)
    throw new UsageError(`${root} holds no package.json.`, "Give the path of the repository's root.");
  const { globs } = await readWorkspaceGlobs((file, schema) => readDocument(root, file, schema)?.value);
  const read = (dir: string): Package => {
    const { value: manifest, at } = readOptional(root, posix.join(dir, 'package.json'), manifestSchema);
    return { dir, name: manifest.name, member: dir !== '.' && matcher(globs)(dir), manifest, at, tests: [] };
  };
  const top = read('.');
  const others = manifests
    .filter((file) => file !== 'package.json' && counts(file))
    .map((file) => read(posix.dirname(file)))
    // A bare {"type": "module"} makes no package.
    .filter(({ member, name, manifest }) => member || name || Object.keys(manifest.scripts).length > 0);
  const byDir = new Map(others.map((one) => [one.dir, one]));
  const owner = (file: string): Package =>
    byDir.get(file) ?? (file === posix.dirname(file) ? top : owner(posix.dirname(file)));

  const isTest = (file: string): boolean => {
    if (!CODE.test(file) || !(TEST_NAME.test(file) || TEST_FOLDER.test(file)) || !counts(file)) return false;
    if (/\.(test|spec)\.\w+$/.test(file)) return true;
    // Where the name does not tell a test from a helper, the code does.
    const parsed = /\b(describe|suite|it|test)[\w.]*\(\s*['"`[]/.test(text(file) ?? '') && program(file);
    return parsed ? declaresTests(parsed) : false;
  };
  const tests = [...files].filter(isTest);
  for (const file of tests) owner(file).tests.push(file);
  const members = others.filter(({ member }) => member);
  return {
    root,
    settings,
    files,
    dirs,
    packages: [top, ...others],
    members,
    tests,
    owner,
    counts,
    text,
    program,
  };
}
