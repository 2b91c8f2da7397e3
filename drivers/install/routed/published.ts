// What the registry says that it holds, asked through npm so that its CA, proxy and token apply.
import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { list } from 'tar';
import { z } from 'zod';
import type { RoutedSettings } from '../schema.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import { parseJson } from '../../core/json.ts';
import { innerPath, readableFields, suitsThisMachine, type Dependency } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { npmFailure } from '../npm/failure.ts';
import type { Tarballs } from '../proof/checks.ts';
import type { Shipped } from '../proof/files.ts';
import { askRegistry } from './route.ts';

const packedSchema = z.object({
  name: z.string(),
  version: z.string(),
  integrity: z.string(),
  filename: z.string(),
});

async function readShipped(file: string): Promise<Shipped> {
  const shipped: Shipped[number][] = [];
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

/** npm checks each tarball against the integrity in the registry's metadata. */
export async function fetchPublished(job: Job, routed: RoutedSettings, specs: string[]): Promise<Tarballs> {
  const dir = job.sandbox.scratchPath('published');
  await mkdir(dir);
  const args = [
    'pack',
    ...specs,
    `--pack-destination=${dir}`,
    '--json',
    '--ignore-scripts',
    '--prefer-offline',
  ];
  const result = await askRegistry(job, routed, args);
  if (result.code !== 0) throw npmFailure('npm pack', result);
  const reply = parseJson(
    result.stdout,
    z.union([
      z.array(packedSchema),
      z.record(z.string(), packedSchema).transform((all) => Object.values(all)),
    ]),
  );
  if (!reply.ok) throw commandFailure(`The reply of npm pack cannot be read: ${reply.why}.`, result);
  const contents = new Map<string, Shipped>();
  for (const { name, version, filename } of reply.value)
    contents.set(`${name}@${version}`, await readShipped(path.join(dir, filename)));
  return {
    find: (name, version) => contents.get(`${name}@${version}`),
    facts: { packages: reply.value.map(({ name, version, integrity }) => ({ name, version, integrity })) },
  };
}

export async function isForAnotherMachine(
  job: Job,
  routed: RoutedSettings,
  { name, range }: Dependency,
): Promise<boolean> {
  const { stdout, code } = await askRegistry(job, routed, ['view', `${name}@${range}`, '--json']);
  const reply = parseJson(stdout, z.unknown());
  return code === 0 && reply.ok && !suitsThisMachine(readableFields([reply.value].flat().at(-1)));
}
