// Paths here are relative to the audited folder, with forward slashes. The folder itself is ".".
import path, { posix } from 'node:path';
import picomatch from 'picomatch';
import { memoize } from './memoize.ts';

export type FileTest = (file: string) => boolean;

/** Stands for the audited folder in a path that was absolute, such as `$GITHUB_WORKSPACE/x`. */
export const ROOT = '/<root>';

/** Stands for the part of a text that is known only at run time. */
export const UNKNOWN = '\uE000';

export const isUnknown = (text: string): boolean => text.includes(UNKNOWN);
export const shown = (text: string): string => text.replaceAll(UNKNOWN, '…').replaceAll(ROOT, '.');
export const absolute = (file: string): string => posix.join(ROOT, file);

export function resolve(dir: string, target: string): string {
  if (target.startsWith(UNKNOWN) || (isUnknown(dir) && !target.startsWith('/'))) return UNKNOWN;
  return posix.relative(ROOT, posix.resolve(ROOT, dir, target)) || '.';
}

export function relative(dir: string, file: string): string {
  // The usual cases are spelt out, since this runs for each test file and command.
  if (file.startsWith(`${dir}/`)) return file.slice(dir.length + 1);
  return dir === '.' && file !== '.' ? file : posix.relative(absolute(dir), absolute(file));
}

export const isWithin = (dir: string, file: string): boolean =>
  dir === '.' || file === dir || file.startsWith(`${dir}/`);

/** A path of this machine, in the form above. */
export const fromDisk = (root: string, file: string): string =>
  path.relative(root, file).replaceAll(path.sep, '/');

// Every command that names a package tries its pattern on all of them.
const compile = memoize((glob: string) => picomatch(glob, { dot: true, windows: false }));

/** The last pattern that matches decides, and one that starts with "!" takes away. */
export function matcher(patterns: readonly string[]): FileTest {
  const rules = patterns.flatMap((pattern) => {
    const adds = !/^!(?!\()/.test(pattern);
    const glob = pattern.slice(adds ? 0 : 1).replace(/^\.\/|\/+$/g, '');
    return glob ? { adds, matches: compile(glob) } : [];
  });
  return (file) => rules.findLast(({ matches }) => matches(file))?.adds ?? false;
}

/** As `matcher`, but a folder stands for all that is in it. */
export const treeMatcher = (patterns: readonly string[]): FileTest =>
  matcher(patterns.flatMap((pattern) => [pattern, `${pattern.replace(/\/+$/, '')}/**`]));
