import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import registryFetch from 'npm-registry-fetch';
import pLimit from 'p-limit';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import { CheckFailure, errorMessage, UsageError } from '../../core/errors.ts';
import { binsOf } from '../manifest.ts';
import type { PackedPackage } from '../pack/pack.ts';

const MB = 1024 * 1024;
/** As base64 the tarball has to fit into one JavaScript string. */
const LIMIT_MB = 250;

async function* publishBody(packed: PackedPackage, registry: string): AsyncGenerator<string> {
  const { name, version, manifest, integrity, bytes, entries } = packed;
  const file = `${name.slice(name.indexOf('/') + 1)}-${version}.tgz`;
  const has = (wanted: string): boolean => entries.some((entry) => entry.path === wanted);
  const binDir = manifest.bin ? undefined : manifest.directories?.bin?.replace(/^\.\/|\/$/g, '');
  const inBinDir = binDir
    ? entries.map((entry) => entry.path).filter((entry) => entry.startsWith(`${binDir}/`))
    : [];
  // The whole manifest: npm takes bins and install scripts from here, not from the tarball.
  const published = {
    ...manifest,
    _id: `${name}@${version}`,
    bin: binsOf({ name, bin: manifest.bin ?? Object.fromEntries(inBinDir.map((entry) => [entry, entry])) }),
    _hasShrinkwrap: has('npm-shrinkwrap.json'),
    dist: { integrity, tarball: `${registry}${name}/-/${file}` },
  };
  const head = { _id: name, name, 'dist-tags': { latest: version }, versions: { [version]: published } };
  yield `${JSON.stringify(head).slice(0, -1)},"_attachments":{${JSON.stringify(file)}:{"length":${bytes},"data":"`;
  yield* createReadStream(packed.tarball, { encoding: 'base64' }) as AsyncIterable<string>;
  yield '"}}}';
}

/** Publishes by PUT, which no `publishConfig` can redirect, and streams the tarball from disk. */
async function upload(packed: PackedPackage, registry: string): Promise<void> {
  try {
    const response = await registryFetch(registry + packed.name.replace('/', '%2f'), {
      method: 'PUT',
      body: Readable.from(publishBody(packed, registry), { objectMode: false }),
      headers: { 'content-type': 'application/json' },
      registry,
      ...{ noProxy: LOOPBACK },
      timeout: 0,
      retry: { retries: 0 },
    });
    await response.text();
  } catch (error) {
    throw new CheckFailure(`The loopback registry refused ${packed.name}: ${errorMessage(error)}`);
  }
}

/** Verdaccio holds each body in memory, so large tarballs go one at a time. */
export async function uploadAll(packages: readonly PackedPackage[], registry: string): Promise<void> {
  const oversized = packages.find(({ bytes }) => bytes > LIMIT_MB * MB);
  if (oversized) {
    throw new UsageError(
      `The tarball of ${oversized.name} has ${Math.ceil(oversized.bytes / MB)} MB, and Verdaccio takes ${LIMIT_MB} MB at most.`,
      'Use the tarball mode, which has no limit.',
    );
  }
  const [large, small] = [pLimit(1), pLimit(4)];
  await Promise.all(
    packages.map((packed) => (packed.bytes > 4 * MB ? large : small)(upload, packed, registry)),
  );
}
