import { readFile } from 'node:fs/promises';
import { npmInstall, type Job } from '../npm/client.ts';
import { startVerdaccio } from '../registry/verdaccio.ts';
import type { Form } from './form.ts';

/** As users install: only the entry packages are named, and npm finds the others in a registry. */
export function throughVerdaccio(job: Job): Form {
  const { sandbox, request } = job;
  const registry = startVerdaccio(sandbox, request.timeoutMs);
  // Loaded while Verdaccio starts, and not at all when the cache has the install.
  const uploading = import('../registry/upload.ts');
  return {
    async deliver(packages) {
      const [origin, { uploadAll }] = await Promise.all([registry.url(), uploading, job.settings()]);
      await uploadAll(packages, origin);
      const specs = packages
        .filter(({ name }) => request.packages.includes(name))
        .map(({ name, version }) => `${name}@${version}`);
      const npm = await npmInstall(job, { origin }, specs);
      const requestLog = (await readFile(registry.requestLog, 'utf8')).replace(/^PUT .*\n/gm, '');
      return { title: 'loopback Verdaccio', origin, carrier: 'registry', npm, requestLog };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(registry[Symbol.asyncDispose]()),
  };
}
