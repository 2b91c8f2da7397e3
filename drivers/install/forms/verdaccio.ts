import { readFile } from 'node:fs/promises';
import { npmInstall, type Job } from '../npm/client.ts';
import { startVerdaccio } from '../registry/verdaccio.ts';
import type { Form } from './form.ts';

/** npm starts up while this much is uploaded. For more it would wait so long that it might give up. */
const OVERLAP_BYTES = 32 * 1024 * 1024;

/** As users install: only the entry packages are named, and npm finds the others in a registry. */
export function throughVerdaccio(job: Job): Form {
  const { sandbox, request } = job;
  const registry = startVerdaccio(sandbox, request.timeoutMs);
  return {
    async deliver(packages) {
      const origin = await registry.url();
      const specs = packages
        .filter(({ name }) => request.packages.includes(name))
        .map(({ name, version }) => `${name}@${version}`);
      const seeding = registry.seed(packages);
      if (packages.reduce((sum, { bytes }) => sum + bytes, 0) > OVERLAP_BYTES) await seeding;
      const installing = npmInstall(job, { origin }, specs);
      await Promise.allSettled([seeding, installing]);
      // A failed upload is the cause of whatever npm says.
      await seeding;
      const npm = await installing;
      const requestLog = (await readFile(registry.requestLog, 'utf8')).replace(/^PUT .*\n/gm, '');
      return { title: 'loopback Verdaccio', origin, carrier: 'registry', npm, requestLog };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(registry[Symbol.asyncDispose]()),
  };
}
