import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { os } from '../core/os/index.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { count } from '../core/text.ts';
import { check } from '../core/tracer.ts';
import { findEntry, forget, openCache, restore, save, type Delivery } from './cache/store.ts';
import { byInstaller } from './forms/installer.ts';
import { fromTarballs, throughVerdaccio } from './forms/npm.ts';
import type { Installation } from './installation.ts';
import { namesAnotherMachine, suitsThisMachine } from './manifest.ts';
import { openJob, type Job } from './npm/client.ts';
import { describePacked } from './pack/stamped.ts';
import { checkComplete } from './proof/complete.ts';
import { checkFiles } from './proof/files.ts';
import { sortCopies } from './proof/installed.ts';
import { checkOrigin } from './proof/origin.ts';
import { checkStamps } from './proof/stamps.ts';
import type { InstallRequest } from './request.ts';

const FORMS = { verdaccio: throughVerdaccio, tarball: fromTarballs, installer: byInstaller };

// The packer loads while a registry starts. The import is up here because tsc rewrites no path inside a `using` scope.
const loadPacker = (): Promise<typeof import('./pack/pack.ts')> => import('./pack/pack.ts');

/** Packs the source, installs it in one of the forms or from the cache, and proves what arrived. */
async function installFromSource(job: Job, mode: keyof typeof FORMS, modules: string): Promise<void> {
  const { sandbox, request } = job;
  // The installer is itself under test, so it always runs.
  const cache = mode !== 'installer' && request.install.cache && (await openCache(request.install.cache));
  // With a cache, the form is opened only after a miss.
  let form = cache ? undefined : FORMS[mode](job);
  await using _closing = { [Symbol.asyncDispose]: async () => form?.close?.() };

  const { checkPack, writeTarballs } = await loadPacker();
  const packages = await checkPack(job);
  const entry = cache ? await findEntry(cache, job, packages) : undefined;
  const warnings: string[] = [];
  const obtain = async (): Promise<Delivery> => {
    const restored = entry && (await restore(entry, sandbox.prefix, warnings));
    if (restored) return restored;
    form ??= FORMS[mode](job);
    const [packed] = await Promise.all([
      writeTarballs(packages, sandbox.scratchPath('tarballs')),
      job.failFastIfOffline(packages.map(({ manifest }) => manifest)),
    ]);
    const integrities = Object.fromEntries(packed.map(({ name, integrity }) => [name, integrity]));
    const delivery = { trail: await form.deliver(packed), integrities };
    // The logs are saved too: the proofs below run on every reuse, so a bad install never passes.
    if (entry) await save(entry, sandbox.prefix, delivery, warnings);
    return delivery;
  };
  const { trail } = await check(sandbox.tracer, 'install.npm', obtain, ({ trail, integrities }) => ({
    note: `installed ${count(packages.length, 'package')} from ${form ? trail.title : 'the cache'}`,
    warnings,
    facts: {
      mode,
      cache: !cache ? 'off' : form ? 'miss' : 'hit',
      packages: packages.map((one) => describePacked(one, integrities[one.name])),
    },
  }));

  const { own: copies, releases } = sortCopies(modules, request, packages);
  const byName = new Map(packages.map((one) => [one.name, one]));
  try {
    await checkStamps(job, copies, packages, releases);
    await checkComplete(job, copies, {
      isUnderTest: (name) => byName.has(name),
      isForAnotherMachine: ({ name }) =>
        byName.has(name) ? !suitsThisMachine(byName.get(name)?.manifest ?? {}) : namesAnotherMachine(name),
    });
    await checkOrigin(job, copies, trail, !form);
    await checkFiles(job, copies, () => ({ find: ({ name }) => byName.get(name)?.entries }));
  } catch (error) {
    // The cause may be temporary, such as a download that failed.
    if (entry) await forget(entry);
    throw error;
  }
  await form?.afterwards?.();
}

/** Stage 1: installs the packages into the sandbox's prefix, and proves what arrived and from where. */
export async function install(sandbox: Sandbox, request: InstallRequest): Promise<Installation> {
  const { prefix } = sandbox;
  const { mode, routed, installer } = request.install;
  const job = openJob(sandbox, request);
  const modules =
    mode === 'installer' && installer.modules
      ? path.join(prefix, installer.modules)
      : os.prefixLayout(prefix).modules;
  if (mode !== 'routed') return installFromSource(job, mode, modules).then(() => ({ prefix, modules }));
  if (!routed) throw new UsageError('install.routed.registry: is needed for a routed install.');
  const commit = await (await import('./forms/routed.ts')).installRouted(job, routed, modules);
  return { prefix, modules, ...(commit && { commit }) };
}
