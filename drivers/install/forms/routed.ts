import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { list } from 'tar';
import { z } from 'zod';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import { check } from '../../core/tracer.ts';
import {
  innerPath,
  publishedVersion,
  readableFields,
  namesAnotherMachine,
  suitsThisMachine,
} from '../manifest.ts';
import { installArgs, type Job } from '../npm/client.ts';
import { npmFailure } from '../npm/failure.ts';
import { describeRefusal, fetchAsNpm } from '../npm/reach.ts';
import { askRegistry, requireToken } from '../npm/route.ts';
import { checkComplete } from '../proof/complete.ts';
import { checkFiles, type Shipped, type Tarballs } from '../proof/files.ts';
import { findBundler, findInScope, type InstalledCopy } from '../proof/installed.ts';
import { checkOrigin, type InstallLogs } from '../proof/origin.ts';
import { checkStamps } from '../proof/stamps.ts';
import { isSealed, type RoutedSettings } from '../schema.ts';

const packedSchema = z.object({
  name: z.string(),
  version: z.string(),
  integrity: z.string(),
  filename: z.string(),
});
const packReplySchema = z.union([
  z.array(packedSchema),
  z.record(z.string(), packedSchema).transform((all) => Object.values(all)),
]);

async function readShipped(file: string): Promise<Shipped> {
  const shipped: Shipped = [];
  await list({
    file,
    onReadEntry(entry) {
      if (!entry.type.endsWith('File')) return;
      const hash = createHash('sha256');
      entry.on('data', (chunk) => hash.update(chunk));
      const inner = innerPath(entry.path).replace(/^[^/]+\//, '');
      entry.on('end', () => shipped.push({ path: inner, sha256: hash.digest('hex') }));
    },
  });
  return shipped;
}

/** Fetches through npm, so that its CA, proxy and token apply, and it checks each tarball against its integrity. */
async function fetchPublished(job: Job, routed: RoutedSettings, copies: InstalledCopy[]): Promise<Tarballs> {
  const toSpec = ({ name, manifest }: InstalledCopy): string => `${name}@${publishedVersion(manifest)}`;
  const dir = job.sandbox.scratchPath('published');
  await mkdir(dir);
  const flags = [`--pack-destination=${dir}`, '--json', '--ignore-scripts', '--prefer-offline'];
  const result = await askRegistry(job, routed, ['pack', ...new Set(copies.map(toSpec)), ...flags]);
  if (result.code !== 0) throw npmFailure('npm pack', result);
  const reply = parseJson(result.stdout, packReplySchema);
  if (!reply.ok) throw commandFailure(`The reply of npm pack cannot be read: ${reply.why}.`, result);
  const contents = new Map<string, Shipped>();
  for (const { name, version, filename } of reply.value)
    contents.set(`${name}@${publishedVersion({ version })}`, await readShipped(path.join(dir, filename)));
  return {
    find: (copy) => contents.get(toSpec(copy)),
    facts: { packages: reply.value.map(({ name, version, integrity }) => ({ name, version, integrity })) },
  };
}

const metadataSchema = z.object({
  versions: z.record(z.string(), z.object({ gitHead: z.unknown().optional() })),
});

/** `npm publish` writes the commit into the registry's metadata and not into the tarball, so it is added from there. */
async function addCommits(job: Job, routed: RoutedSettings, copies: readonly InstalledCopy[]): Promise<void> {
  const options = { forceAuth: { token: requireToken(routed) }, retry: { retries: 2 } };
  const unnamed = copies.filter(({ manifest }) => manifest.gitHead === undefined);
  await pLimit(8).map(unnamed, async ({ name, manifest }) => {
    const body = await fetchAsNpm(routed.registry, name.replace('/', '%2f'), await job.settings(), options)
      .then((response) => response.text())
      .catch((error: unknown) => {
        const why = describeRefusal(error);
        // A copy that this registry does not know fails the proof of its origin.
        if (why === 404) return '';
        throw new CheckFailure(`${routed.registry} does not give the metadata of ${name} (${why}).`);
      });
    const metadata = parseJson(body, metadataSchema);
    manifest.gitHead = metadata.ok ? metadata.value.versions[publishedVersion(manifest)]?.gitHead : undefined;
  });
}

/** Returns a reader of what the file gains from now on. */
async function follow(file: string): Promise<() => Promise<string>> {
  const { size: start } = await stat(file).catch(() => {
    throw new UsageError(`install.routed.requestLog: there is no file ${file}.`);
  });
  return () => text(createReadStream(file, { start }));
}

/**
 * Installs a published release, and returns its commit if it names one.
 * Nothing is packed: the registry's own tarballs are what the files must match.
 */
export async function installRouted(
  job: Job,
  routed: RoutedSettings,
  modules: string,
): Promise<string | undefined> {
  const { sandbox, request } = job;
  const { registry: origin, version } = routed;
  const download = async (): Promise<{
    trail: InstallLogs;
    copies: InstalledCopy[];
    own: InstalledCopy[];
  }> => {
    const readLog = routed.requestLog ? await follow(routed.requestLog) : undefined;
    const specs = request.packages.map((name) => `${name}@${version}`);
    const result = await askRegistry(job, routed, installArgs(job, specs));
    if (result.code !== 0) throw npmFailure('npm install', result);
    const requestLog = await readLog?.();
    const copies = findInScope(modules, request);
    // A bundled copy is a part of its bundler's tarball.
    const own = copies.filter((copy) => !findBundler(copy));
    await addCommits(job, routed, own);
    return {
      trail: { title: origin, origin, carrier: 'registry', npm: result.log, requestLog },
      copies,
      own,
    };
  };
  const { trail, copies, own } = await check(sandbox.tracer, 'install.npm', download, () => ({
    note: `installed ${version} from ${origin}`,
    facts: { mode: 'routed', release: version, cache: 'off' },
  }));

  if (request.install.commit) await checkStamps(job, own);
  await checkComplete(job, copies, {
    isUnderTest: (name) => isSealed(request, name),
    async isForAnotherMachine({ name, range }) {
      if (namesAnotherMachine(name)) return true;
      const { stdout, code } = await askRegistry(job, routed, ['view', `${name}@${range}`, '--json']);
      const reply = parseJson(stdout, z.unknown());
      return code === 0 && reply.ok && !suitsThisMachine(readableFields([reply.value].flat().at(-1)));
    },
  });
  await checkOrigin(job, copies, trail);
  await checkFiles(job, own, () => fetchPublished(job, routed, own));
  return z.string().safeParse(own.find(({ name }) => name === request.packages[0])?.manifest.gitHead).data;
}
