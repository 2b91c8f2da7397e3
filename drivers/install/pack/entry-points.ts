import { existsSync } from 'node:fs';
import path from 'node:path';
import { Blocked, combineFailures } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { listBins, hasScript, innerPath, type Manifest } from '../manifest.ts';
import type { Contents } from './contents.ts';

interface EntryPoint {
  field: string;
  /** Any one of these will do. The first is as declared. */
  files: string[];
}

/** Where Node looks for `main`: as it is, with an extension, and as a folder. */
const EXTENSIONS = ['.js', '.json', '.node'];
const MAIN_SUFFIXES = ['', ...EXTENSIONS, ...EXTENSIONS.map((end) => `/index${end}`), '/package.json'];

/** The conditions under which Node loads code. Others, such as "source" or "types", break no run. */
const RUNTIME_CONDITIONS = ['node', 'node-addons', 'import', 'require', 'module-sync', 'default'];

function listExportedFiles(value: unknown): string[] {
  if (typeof value === 'string') return value.startsWith('./') && !value.endsWith('/') ? [value] : [];
  if (Array.isArray(value)) return value.flatMap(listExportedFiles).slice(0, 1);
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value)
    .filter(([key]) => key.startsWith('.') || RUNTIME_CONDITIONS.includes(key))
    .flatMap(([, inner]) => listExportedFiles(inner));
}

function listEntryPoints(manifest: Manifest): EntryPoint[] {
  const { main } = manifest;
  return [
    ...Object.entries(listBins(manifest)).map(([name, file]) => ({ field: `bin "${name}"`, files: [file] })),
    ...(main ? [{ field: 'main', files: MAIN_SUFFIXES.map((suffix) => innerPath(main + suffix)) }] : []),
    ...[...new Set(listExportedFiles(manifest.exports))].map((file) => ({
      field: 'exports',
      files: [innerPath(file)],
    })),
  ];
}

function matches(target: string, file: string): boolean {
  const [before = '', ...after] = target.split('*');
  return after.length ? file.startsWith(before) && file.endsWith(after.at(-1) ?? '') : file === target;
}

const LEFT_OUT = 'the file is left out of its tarball';
const ABSENT = 'there is no such file, built or checked in';
const UNBUILT = 'its build has not run';

function explainMissing({ source, manifest }: Contents, { files }: EntryPoint): string {
  if (source.kind === 'tarball') return LEFT_OUT;
  const onDisk = (file: string): boolean => existsSync(path.join(source.dir, file.replace(/[^/]*\*.*/, '')));
  if (files.some(onDisk)) return LEFT_OUT;
  const rootScripts = Object.keys(source.workspace.manifest.scripts);
  const builds =
    hasScript(manifest, 'build', 'prepublishOnly') || rootScripts.some((name) => /^build\b/.test(name));
  // If the file's folder is there, a build has run and did not make the file.
  return builds && !onDisk(files[0]?.split('/')[0] ?? '') ? UNBUILT : ABSENT;
}

/** npm installs a package whose entry points are missing, and gives no warning. */
export function requireEntryPoints(packages: readonly Contents[]): void {
  const missing = packages.flatMap((contents) => {
    const { name } = contents.manifest;
    const packed = ['package.json', ...contents.files.map((file) => file.path)];
    return listEntryPoints(contents.manifest)
      .filter(({ files }) => !files.some((wanted) => packed.some((file) => matches(wanted, file))))
      .map((point) => ({
        name,
        what: `${name} declares ${point.files[0] ?? ''} as its ${point.field}`,
        why: explainMissing(contents, point),
      }));
  });
  const unbuilt = missing.filter(({ why }) => why === UNBUILT);
  if (unbuilt[0]) {
    const others = new Set(unbuilt.map(({ name }) => name)).size - 1;
    throw new Blocked(
      `The workspace is not built: ${unbuilt[0].what}, which does not exist${others ? ` (likewise ${count(others, 'more package')})` : ''}.`,
      'Build the workspace first, usually with "npm run build". If it is built, correct that path in package.json.',
    );
  }
  if (missing.length > 0) throw combineFailures(missing.map(({ what, why }) => `${what}, but ${why}`));
}
