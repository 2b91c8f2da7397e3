// Installed prefixes, one folder for each. An entry appears and goes by one rename, so runs share them without a lock.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { hasCode, errorMessage, UsageError } from '../../core/errors.ts';
import { emptyFolder, makeIgnoredFolder, namesIn, removeTree, sha256 } from '../../core/files.ts';
import { ownFile } from '../../core/own-files.ts';
import type { Job } from '../npm/client.ts';
import { readNpmVersion } from '../npm/locate.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { installLogsSchema } from '../proof/origin.ts';
import { copyIn, copyOut, itemSchema } from './tree.ts';

/** An entry is a whole prefix, which can be gigabytes. */
const ENTRIES_KEPT = 5;
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** What is kept of an install beside its files. */
const deliverySchema = z.object({ trail: installLogsSchema, integrities: z.record(z.string(), z.string()) });
export type Delivery = z.infer<typeof deliverySchema>;

const indexSchema = z.object({ key: z.string(), receipt: deliverySchema, items: z.array(itemSchema) });

/** Returns the folder of the entries. */
export async function openCache(folder: string): Promise<string> {
  const dir = path.join(folder, 'installs-v1');
  await makeIgnoredFolder(dir).catch((error: unknown) => {
    throw new UsageError(`The cache ${folder} cannot be used: ${errorMessage(error)}.`, 'Give a folder.');
  });
  return dir;
}

/** The entry's name is a hash of all that decides what is installed, except how third-party ranges resolve today. */
export async function findEntry(dir: string, job: Job, packages: readonly StampedPackage[]): Promise<string> {
  const { install, scopes, external, packages: entryPackages } = job.request;
  const inputs = {
    framework: readFileSync(ownFile('package.json'), 'utf8'),
    host: [process.platform, process.arch, process.version, await readNpmVersion(job.npm, job.sandbox)],
    install: [install.mode, install.installScripts, scopes, entryPackages, job.sandbox.ownEnv, ...external],
    registries: Object.entries(await job.settings()).filter(([key]) => /(registry|nodedir)$/.test(key)),
    // The manifest is among the files, with its stamp.
    packages: packages.map(({ entries }) => entries.map((file) => [file.path, file.executable, file.sha256])),
  };
  return path.join(dir, sha256(JSON.stringify(inputs)));
}

const draftBeside = (entry: string): string =>
  path.join(entry, '..', `draft-${randomBytes(8).toString('hex')}`);

export async function forget(entry: string): Promise<void> {
  const aside = draftBeside(entry);
  // Another run may have removed it first.
  await rename(entry, aside).catch(() => undefined);
  await removeTree(aside);
}

/** Fills the prefix from an entry that is whole. A damaged one is dropped, with a warning. */
export async function restore(
  entry: string,
  prefix: string,
  warnings: string[],
): Promise<Delivery | undefined> {
  if (!existsSync(entry)) return undefined;
  try {
    const [checksum, json = ''] = (await readFile(path.join(entry, 'index'), 'utf8')).split('\n');
    const index = checksum === sha256(json) ? indexSchema.parse(JSON.parse(json)) : undefined;
    if (index?.key !== path.basename(entry)) throw new Error('its index has changed');
    await copyIn(path.join(entry, 'prefix'), prefix, index.items);
    await utimes(entry, new Date(), new Date()).catch(() => undefined);
    return index.receipt;
  } catch (error) {
    const why = hasCode(error, 'ENOENT') ? 'a file is gone' : errorMessage(error);
    warnings.push(`The cached install was damaged (${why}), so it was made again.`);
    await emptyFolder(prefix);
    await forget(entry);
    return undefined;
  }
}

async function prune(dir: string): Promise<void> {
  const byAge = (await namesIn(dir))
    .map((name) => ({ name, used: statSync(path.join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used);
  const stale = [
    ...byAge.filter(({ name }) => /^[0-9a-f]{64}$/.test(name)).slice(ENTRIES_KEPT),
    ...byAge.filter(({ name, used }) => name.startsWith('draft-') && Date.now() - used > ABANDONED_AFTER_MS),
  ];
  for (const { name } of stale) await forget(path.join(dir, name));
}

/** A cache that cannot be written costs time and nothing else, so that is only a warning. */
export async function save(
  entry: string,
  prefix: string,
  receipt: Delivery,
  warnings: string[],
): Promise<void> {
  const draft = draftBeside(entry);
  try {
    await mkdir(draft);
    const items = await copyOut(prefix, path.join(draft, 'prefix'));
    const json = JSON.stringify({ key: path.basename(entry), receipt, items });
    await writeFile(path.join(draft, 'index'), `${sha256(json)}\n${json}`);
    await rename(draft, entry);
    await prune(path.dirname(entry));
  } catch (error) {
    // Another run may have saved the same install first.
    if (!existsSync(entry)) warnings.push(`This install was not cached: ${errorMessage(error)}.`);
    await removeTree(draft).catch(() => undefined);
  }
}
