import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { check } from '../../core/tracer.ts';
import type { RoutedSettings } from '../schema.ts';
import { UsageError } from '../../core/errors.ts';
import { installArgs, type Job } from '../npm/client.ts';
import { npmFailure } from '../npm/failure.ts';
import { checkComplete, checkFiles, checkOrigin, checkStamps } from '../proof/checks.ts';
import { findInScope, nameOf } from '../proof/installed.ts';
import type { Trail } from '../proof/trail.ts';
import { bundlerOf } from '../proof/way-in.ts';
import { fetchPublished, isForAnotherMachine } from './published.ts';
import { askRegistry } from './route.ts';

/** Returns a reader of what the file gains from now on. */
async function follow(file: string): Promise<() => Promise<string>> {
  const { size: start } = await stat(file).catch(() => {
    throw new UsageError(`install.routed.requestLog: there is no file ${file}.`);
  });
  return () => text(createReadStream(file, { start }));
}

/** Installs a published release. Nothing is packed: the registry's own tarballs are what the files must match. */
export async function installRouted(job: Job, routed: RoutedSettings, modules: string): Promise<void> {
  const { sandbox, request } = job;
  const trail = await check(
    sandbox.tracer,
    'install.npm',
    async (): Promise<Trail> => {
      const readLog = routed.requestLog ? await follow(routed.requestLog) : undefined;
      const specs = request.packages.map((name) => `${name}@${routed.version}`);
      const result = await askRegistry(job, routed, installArgs(job, specs));
      if (result.code !== 0) throw npmFailure('npm install', result);
      const { registry: origin } = routed;
      return { title: origin, origin, carrier: 'registry', npm: result.log, requestLog: await readLog?.() };
    },
    () => ({
      note: `installed ${routed.version} from ${routed.registry}`,
      facts: { mode: 'routed', release: routed.version, cache: 'off' },
    }),
  );

  const copies = findInScope(modules, request.scopes);
  if (request.install.commit) await checkStamps(job, copies);
  await checkComplete(job, copies, (dependency) => isForAnotherMachine(job, routed, dependency));
  await checkOrigin(job, copies, trail);
  // A bundled copy is compared as a part of its bundler's tarball.
  const own = copies.filter((copy) => !bundlerOf(copy));
  const specs = new Set(own.map((copy) => `${nameOf(copy)}@${copy.manifest.version ?? ''}`));
  await checkFiles(job, own, () => fetchPublished(job, routed, [...specs]));
}
