// What npm lets through, and what explains a later failure or limits a pass.
import { existsSync } from 'node:fs';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import { list } from '../../core/text.ts';
import { hasScript, listBins, nodeRange } from '../manifest.ts';
import type { Contents } from './contents.ts';

/** npm links whichever comes last, and says nothing. */
function findBinClashes(packages: readonly Contents[]): string[] {
  const claims = new Map<string, string[]>();
  for (const { manifest } of packages) {
    for (const bin of Object.keys(listBins(manifest)))
      claims.set(bin, [...(claims.get(bin) ?? []), manifest.name]);
  }
  return [...claims]
    .filter(([, names]) => names.length > 1)
    .map(([bin, names]) => `The bin "${bin}" is claimed by ${names.join(' and ')}.`);
}

function findOtherNode(packages: readonly Contents[]): string[] {
  const { node } = process.versions;
  const unmet = packages.flatMap(({ manifest }) => {
    const range = nodeRange(manifest) ?? '*';
    return satisfies(node, range, { includePrerelease: true }) ? [] : `${manifest.name} (${range})`;
  });
  return unmet.length > 0 ? [`Node ${node} is outside the "engines" of ${list(unmet, ', ', 3)}.`] : [];
}

/** prepublishOnly is never run, since it may as well test or release. Where it builds, its output may be missing. */
function findUnbuilt({ source, manifest }: Contents): string[] {
  if (source.kind !== 'folder' || !hasScript(manifest, 'prepublishOnly')) return [];
  const absent = [manifest.files]
    .flat()
    .filter((entry) => typeof entry === 'string')
    .filter((entry) => /^[\w@./-]+$/.test(entry) && !existsSync(path.join(source.dir, entry)));
  return absent.length > 0
    ? [
        `${manifest.name} has no ${list(absent)}, though "files" lists it. If its prepublishOnly script makes that, run the script first.`,
      ]
    : [];
}

export function listWarnings(packages: readonly Contents[]): string[] {
  return [...findBinClashes(packages), ...findOtherNode(packages), ...packages.flatMap(findUnbuilt)];
}
