import { check, type CheckResult } from '../core/tracer.ts';
import { count } from '../core/text.ts';
import { cacheKey } from './cache/key.ts';
import { Cache, type Receipt } from './cache/store.ts';
import type { Form } from './forms/form.ts';
import { byInstaller } from './forms/installer.ts';
import { fromTarballs } from './forms/tarball.ts';
import { throughVerdaccio } from './forms/verdaccio.ts';
import { suitsThisMachine } from './manifest.ts';
import type { Job } from './npm/client.ts';
import { describePacked, type StampedPackage } from './pack/stamped.ts';
import { checkComplete, checkFiles, checkOrigin, checkStamps } from './proof/checks.ts';
import { findInScope } from './proof/installed.ts';

const FORMS = { verdaccio: throughVerdaccio, tarball: fromTarballs, installer: byInstaller };

// Loaded once a registry is starting. Up here, since tsc rewrites no import path inside a `using` scope.
const packing = (): Promise<typeof import('./pack/pack.ts')> => import('./pack/pack.ts');

async function deliver(job: Job, form: Form, packages: StampedPackage[]): Promise<Receipt> {
  const { writeTarballs } = await packing();
  const [packed] = await Promise.all([
    writeTarballs(packages, job.sandbox.scratchPath('tarballs')),
    job.failFastIfOffline(packages.map(({ manifest }) => manifest)),
  ]);
  const integrities = Object.fromEntries(packed.map(({ name, integrity }) => [name, integrity]));
  return { trail: await form.deliver(packed), integrities };
}

/** Packs the source, installs it in one of the forms or from the cache, and proves what arrived. */
export async function installFromSource(job: Job, mode: keyof typeof FORMS, modules: string): Promise<void> {
  const { sandbox, request } = job;
  // The installer is itself under test, so it always runs.
  const cache =
    request.install.cache && mode !== 'installer' ? await Cache.open(request.install.cache) : undefined;
  let form = cache ? undefined : FORMS[mode](job);
  await using _closing = { [Symbol.asyncDispose]: async () => form?.[Symbol.asyncDispose]() };

  const packages = await (await packing()).checkPack(job);
  const key = cache ? await cacheKey(job, packages) : '';
  const warnings: string[] = [];
  const warn = (text: string): void => void warnings.push(text);
  const describe = ({ trail, integrities }: Receipt): Partial<CheckResult> => ({
    note: `installed ${count(packages.length, 'package')} from ${form ? trail.title : 'the cache'}`,
    warnings,
    facts: {
      mode,
      cache: !cache ? 'off' : form ? 'miss' : 'hit',
      packages: packages.map((one) => describePacked(one, integrities[one.name])),
    },
  });
  const obtain = async (): Promise<Receipt> => {
    const restored = await cache?.restore(key, sandbox.prefix, warn);
    if (restored) return restored;
    const receipt = await deliver(job, (form ??= FORMS[mode](job)), packages);
    // With its logs: the proofs below run on every reuse too, so a bad install never passes.
    await cache?.save(key, sandbox.prefix, receipt, warn);
    return receipt;
  };
  const { trail } = await check(sandbox.tracer, 'install.npm', obtain, describe);

  const copies = findInScope(modules, request.scopes);
  const byName = new Map(packages.map((one) => [one.name, one]));
  try {
    await checkStamps(job, copies, packages);
    await checkComplete(job, copies, ({ name }) => !suitsThisMachine(byName.get(name)?.manifest ?? {}));
    await checkOrigin(job, copies, trail, !form);
    await checkFiles(job, copies, () => ({ find: (name) => byName.get(name)?.entries }));
  } catch (error) {
    // The cause may have been a passing one, such as a download that failed.
    await cache?.forget(key);
    throw error;
  }
  await form?.afterwards?.();
}
