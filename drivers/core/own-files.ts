import { existsSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from './errors.ts';

// This module runs from the source tree under a test runner, and from dist/ otherwise.
const tree = fileURLToPath(new URL('../..', import.meta.url));
const root = existsSync(path.join(tree, 'package.json')) ? tree : path.dirname(tree);

/** A path in this package. */
export function ownFile(...segments: string[]): string {
  return path.resolve(root, ...segments);
}

/** A compiled file of this package: what a child process runs, since Node 20 reads no TypeScript. */
export function compiledFile(file: string): string {
  return ownFile('dist', file);
}

/** A bare name is a shipped fixture; anything with a folder or an extension is the user's own file. */
export function isShippedName(nameOrPath: string): boolean {
  return !/[/\\.]/.test(nameOrPath);
}

export async function fixtureFile(folder: string, nameOrPath: string, extension: string): Promise<string> {
  if (!isShippedName(nameOrPath)) return path.resolve(nameOrPath);
  const dir = ownFile('fixtures', folder);
  const shipped = (await readdir(dir))
    .sort()
    .filter((name) => name.endsWith(extension))
    .map((name) => path.basename(name, extension));
  if (shipped.includes(nameOrPath)) return path.join(dir, nameOrPath + extension);
  throw new UsageError(
    `"${nameOrPath}" is not among the shipped ${folder}.`,
    `Use one of ${shipped.join(', ')}, or the path of a file.`,
  );
}

interface OwnManifest {
  version: string;
  engines: { node: string };
  peerDependencies: { '@playwright/test': string };
}

/** Unchecked, since it is ours, and --help does without zod. */
export function ownManifest(): OwnManifest {
  return JSON.parse(readFileSync(ownFile('package.json'), 'utf8')) as OwnManifest;
}
