import { readFileSync } from 'node:fs';
import path from 'node:path';
import clean from 'semver/functions/clean.js';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';

/** The manifest field that says where a package came from. A stamp in the version would break npm's ranges. */
export const STAMP_FIELD = 'platformE2e';

const stampSchema = z.object({
  /** Null when the source is no git checkout. */
  commit: z.string().nullable(),
  /** Whether the checkout had uncommitted changes. */
  dirty: z.boolean(),
  /** A hash of the package's files and manifest. */
  digest: z.string(),
});
export type Stamp = z.infer<typeof stampSchema>;

const ranges = z.record(z.string(), z.string()).optional();
const names = z.union([z.string(), z.array(z.string())]).optional();
const bundled = z.union([z.boolean(), z.array(z.string())]).optional();

const fields = z.looseObject({
  name: z.string(),
  version: z.string().optional(),
  private: z.union([z.boolean(), z.string()]).optional(),
  main: z.union([z.string(), z.literal(false)]).optional(),
  bin: z.union([z.string(), z.record(z.string(), z.string())]).optional(),
  directories: z.looseObject({ bin: z.string().optional() }).optional(),
  exports: z.unknown().optional(),
  scripts: ranges,
  os: names,
  cpu: names,
  libc: names,
  engines: z.unknown().optional(),
  dependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
  devDependencies: ranges,
  peerDependenciesMeta: z.record(z.string(), z.looseObject({ optional: z.boolean().optional() })).optional(),
  bundleDependencies: bundled,
  bundledDependencies: bundled,
  publishConfig: z.record(z.string(), z.unknown()).optional(),
  [STAMP_FIELD]: stampSchema.optional(),
});
export type Manifest = z.infer<typeof fields>;

/** For what is found in a prefix, where third parties keep to no schema. A field of another shape is dropped. */
export function readableFields(data: unknown): Partial<Manifest> {
  const given: Record<string, unknown> = typeof data === 'object' && data ? { ...data } : {};
  const broken = new Set(fields.safeParse(given).error?.issues.map((issue) => issue.path[0]));
  return Object.fromEntries(Object.entries(given).filter(([key]) => !broken.has(key)));
}

/** Validates and hands back the very object, so that a packed manifest keeps its author's key order. */
export const manifestSchema = z.custom<Manifest>().superRefine((value, context) => {
  for (const { path: at, message } of fields.safeParse(value).error?.issues ?? []) {
    context.addIssue({ code: 'custom', path: at, message });
  }
});

export interface Dependency {
  /** The folder it is installed in. */
  folder: string;
  /** The package that is fetched, which an `npm:` alias changes. */
  name: string;
  range: string;
  optional: boolean;
}

/** What npm installs along with a package. It leaves out optional peers. */
export function listDependencies(manifest: Partial<Manifest>): Dependency[] {
  const peers = Object.entries(manifest.peerDependencies ?? {}).filter(
    ([name]) => !manifest.peerDependenciesMeta?.[name]?.optional,
  );
  const specs = { ...Object.fromEntries(peers), ...manifest.dependencies, ...manifest.optionalDependencies };
  return Object.entries(specs).map(([folder, spec]) => {
    const alias = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(spec);
    const optional = folder in (manifest.optionalDependencies ?? {});
    return { folder, name: alias?.[1] ?? folder, range: alias ? (alias[2] ?? '*') : spec, optional };
  });
}

/** The version in the registry, which has no build number and no "v". The tarball keeps the one that was written. */
export function publishedVersion({ version = '' }: Partial<Manifest>): string {
  return clean(version, { loose: true }) ?? version;
}

/** Whether npm takes this version for the range, when it is the registry's latest. */
export function fitsRange(version: string | undefined, range: string): boolean {
  return ['', '*', 'latest'].includes(range) || satisfies(version ?? '', range, { loose: true });
}

/** Whether a range is a URL, a path or another protocol, which no registry serves. */
export function isLocation(range: string): boolean {
  return /[:/\\]/.test(range);
}

/** Bin names with their files, which are relative and have forward slashes. */
export function listBins({ name, bin }: Manifest): Record<string, string> {
  const bins = typeof bin === 'string' ? { [name]: bin } : (bin ?? {});
  return Object.fromEntries(
    Object.entries(bins).map(([key, file]) => [path.posix.basename(key), innerPath(file)]),
  );
}

export function innerPath(file: string): string {
  return path.posix.join('/', file.replaceAll('\\', '/')).slice(1);
}

/** The dependencies that travel inside the package's own tarball. */
export function listBundled(manifest: Partial<Manifest>): string[] {
  const declared = manifest.bundleDependencies ?? manifest.bundledDependencies;
  return Array.isArray(declared) ? declared : declared ? Object.keys(manifest.dependencies ?? {}) : [];
}

/** Whether npm installs the package on this OS and CPU. */
export function suitsThisMachine({ os, cpu, libc }: Pick<Manifest, 'os' | 'cpu' | 'libc'>): boolean {
  const admits = (rule: string | string[] | undefined, value: () => string): boolean => {
    if (rule === undefined) return true;
    const names = [rule].flat();
    const allowed = names.filter((name) => !name.startsWith('!'));
    return (
      !names.includes(`!${value()}`) &&
      (allowed.length === 0 || allowed.includes(value()) || allowed.includes('any'))
    );
  };
  return admits(os, () => process.platform) && admits(cpu, () => process.arch) && admits(libc, libcFamily);
}

/** Whether a package's name ends in another OS or CPU than this one's, as in `tool-darwin-arm64`. */
export function namesAnotherMachine(name: string): boolean {
  const [, os, cpu] =
    /[-/](darwin|linux|win32|windows|freebsd|android)-(x64|arm64|ia32|arm)(?:-\w+)?$/.exec(name) ?? [];
  return os !== undefined && (os.replace('windows', 'win32') !== process.platform || cpu !== process.arch);
}

function libcFamily(): string {
  if (process.platform !== 'linux') return '';
  return readFileSync('/proc/self/maps', 'utf8').includes('musl') ? 'musl' : 'glibc';
}

/** The versions of Node that a package asks for. */
export function nodeRange({ engines }: Partial<Manifest>): string | undefined {
  const range = typeof engines === 'object' && engines && 'node' in engines ? engines.node : undefined;
  return typeof range === 'string' && validRange(range) ? range : undefined;
}

export const hasPackScript = (manifest: Manifest): boolean =>
  hasScript(manifest, 'prepack', 'prepare', 'postpack');

export function hasScript(manifest: Partial<Manifest>, ...scripts: string[]): boolean {
  return scripts.some((script) => manifest.scripts?.[script]);
}
