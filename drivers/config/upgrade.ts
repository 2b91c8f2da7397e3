// `upgradeFrom` names the old version: a folder of tarballs, or a release on the routed registry.
import path from 'node:path';
import validVersion from 'semver/functions/valid.js';

/** The spelling decides, so that a folder which happens to exist never changes what is installed. */
export function isRelease(source: string): boolean {
  return source === 'latest' || validVersion(source) !== null;
}

/** A release stays as it is, and a folder gets its absolute path. */
export function resolveSource(source: string, from = '.'): string {
  return isRelease(source) ? source : path.resolve(from, source);
}
