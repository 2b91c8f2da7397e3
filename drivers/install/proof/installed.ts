import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { inScope } from '../schema.ts';
import { hasCode } from '../../core/errors.ts';
import { decodeText, parseJson } from '../../core/json.ts';
import { readableFields, type Manifest } from '../manifest.ts';

/** One package folder in the prefix. */
export interface InstalledCopy {
  dir: string;
  /** Its name under node_modules, which an alias makes differ from the manifest's. */
  folder: string;
  parent?: InstalledCopy;
  /** What lies in the same node_modules, itself included. */
  neighbours: InstalledCopy[];
  children: InstalledCopy[];
  linked: boolean;
  manifest: Partial<Manifest>;
}

function unlessAbsent<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return fallback;
    throw error;
  }
}

function foldersIn(modules: string): string[] {
  const names = (dir: string): string[] =>
    unlessAbsent(() => readdirSync(dir), []).filter((name) => !name.startsWith('.'));
  return names(modules).flatMap((name) =>
    name.startsWith('@') ? names(path.join(modules, name)).map((inner) => `${name}/${inner}`) : [name],
  );
}

function readLevel(modules: string, parent?: InstalledCopy): InstalledCopy[] {
  const neighbours: InstalledCopy[] = [];
  for (const folder of foldersIn(modules)) {
    const dir = path.join(modules, folder);
    const text = unlessAbsent(() => decodeText(readFileSync(path.join(dir, 'package.json'))), '');
    const parsed = parseJson(text, z.unknown());
    const manifest = readableFields(parsed.ok && parsed.value);
    const linked = lstatSync(dir).isSymbolicLink();
    const copy: InstalledCopy = { dir, folder, parent, neighbours, children: [], linked, manifest };
    if (!linked) copy.children = readLevel(path.join(dir, 'node_modules'), copy);
    neighbours.push(copy);
  }
  return neighbours;
}

export function withDescendants(level: readonly InstalledCopy[]): InstalledCopy[] {
  return level.flatMap((copy) => [copy, ...withDescendants(copy.children)]);
}

/** Every copy, at any depth, that is in scope by its folder or by its manifest. */
export function findInScope(modules: string, scopes: readonly string[]): InstalledCopy[] {
  return withDescendants(readLevel(modules)).filter(
    ({ folder, manifest }) => inScope(scopes, folder) || inScope(scopes, manifest.name ?? ''),
  );
}

/** Nearest first. */
export function ancestorsOf({ parent }: InstalledCopy): InstalledCopy[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** The copy that Node would load for a dependency. */
export function resolveFrom(copy: InstalledCopy, folder: string): InstalledCopy | undefined {
  const levels = [copy.children, ...[copy, ...ancestorsOf(copy)].map(({ neighbours }) => neighbours)];
  return levels.flat().find((other) => other.folder === folder);
}

export function nameOf({ folder, manifest }: InstalledCopy): string {
  return manifest.name ?? folder;
}

export function describeCopy(copy: InstalledCopy): string {
  const alias = nameOf(copy) === copy.folder ? '' : ` as ${copy.folder}`;
  const above = ancestorsOf(copy).map(({ folder }) => folder);
  const parents = above.length ? ` under ${above.reverse().join(' > ')}` : '';
  return `${nameOf(copy)}@${copy.manifest.version ?? '?'}${alias}${parents}`;
}
