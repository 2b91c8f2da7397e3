import { existsSync } from 'node:fs';
import path from 'node:path';
import { Blocked, combineFailures } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { binsOf, hasScript, innerPath, type Manifest } from '../manifest.ts';
import type { Contents } from './contents.ts';

interface Target {
  field: string;
  /** Any one of these will do. The first is as declared. */
  files: string[];
}

const MAIN_SUFFIXES = [
  '',
  '.js',
  '.json',
  '.node',
  '/index.js',
  '/index.json',
  '/index.node',
  '/package.json',
];

/** The conditions under which Node loads code. Others, such as "source" or "types", break no run. */
const RUNTIME_CONDITIONS = ['node', 'node-addons', 'import', 'require', 'module-sync', 'default'];

function exportTargets(value: unknown): string[] {
  if (typeof value === 'string') return value.startsWith('./') && !value.endsWith('/') ? [value] : [];
  if (Array.isArray(value)) return value.flatMap(exportTargets).slice(0, 1);
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value)
    .filter(([key]) => key.startsWith('.') || RUNTIME_CONDITIONS.includes(key))
    .flatMap(([, inner]) => exportTargets(inner));
}

function targetsOf(manifest: Manifest): Target[] {
  const { main } = manifest;
  return [
    ...Object.entries(binsOf(manifest)).map(([name, file]) => ({ field: `bin "${name}"`, files: [file] })),
    ...(main ? [{ field: 'main', files: MAIN_SUFFIXES.map((suffix) => innerPath(main + suffix)) }] : []),
    ...[...new Set(exportTargets(manifest.exports))].map((file) => ({
      field: 'exports',
      files: [innerPath(file)],
    })),
  ];
}

function matches(target: string, file: string): boolean {
  const [before = '', ...after] = target.split('*');
  return after.length ? file.startsWith(before) && file.endsWith(after.at(-1) ?? '') : file === target;
}

type Lack = 'left out' | 'absent' | 'unbuilt';

function lackOf({ source, manifest }: Contents, { files }: Target): Lack {
  if (source.kind === 'tarball') return 'left out';
  const onDisk = (file: string): boolean => existsSync(path.join(source.dir, file.replace(/[^/]*\*.*/, '')));
  if (files.some(onDisk)) return 'left out';
  // With its folder there, a build has run and did not make it.
  const builds =
    Object.keys(source.workspace.manifest.scripts).some((name) => /^build\b/.test(name)) ||
    hasScript(manifest, 'build');
  return builds && !onDisk(files[0]?.split('/')[0] ?? '') ? 'unbuilt' : 'absent';
}

/** npm installs a package whose entry points are missing without a word. */
export function requireTargets(packages: readonly Contents[]): void {
  const missing = packages.flatMap((contents) => {
    const { name } = contents.manifest;
    const packed = ['package.json', ...contents.files.map((file) => file.path)];
    return targetsOf(contents.manifest)
      .filter((target) => !target.files.some((wanted) => packed.some((file) => matches(wanted, file))))
      .map((target) => ({
        name,
        what: `${name} declares ${target.files[0] ?? ''} as its ${target.field}`,
        lack: lackOf(contents, target),
      }));
  });
  const unbuilt = missing.filter(({ lack }) => lack === 'unbuilt');
  if (unbuilt[0]) {
    const others = new Set(unbuilt.map((target) => target.name)).size - 1;
    throw new Blocked(
      `The workspace is not built: ${unbuilt[0].what}, which does not exist${others ? ` (likewise ${count(others, 'more package')})` : ''}.`,
      'Build the workspace first, usually with "npm run build". If it is built, correct that path in package.json.',
    );
  }
  const why = (lack: Lack): string =>
    lack === 'absent' ? 'there is no such file, built or checked in' : 'the file is left out of its tarball';
  if (missing.length > 0) throw combineFailures(missing.map(({ what, lack }) => `${what}, but ${why(lack)}`));
}

/** npm links whichever comes last, and says nothing. */
export function binClashes(packages: readonly Contents[]): string[] {
  const claims = new Map<string, string[]>();
  for (const { manifest } of packages) {
    for (const bin of Object.keys(binsOf(manifest)))
      claims.set(bin, [...(claims.get(bin) ?? []), manifest.name]);
  }
  return [...claims]
    .filter(([, names]) => names.length > 1)
    .map(([bin, names]) => `The bin "${bin}" is claimed by ${names.join(' and ')}.`);
}
