import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { compiledFile } from '../../core/own-files.ts';
import { within } from '../../core/poll.ts';
import { tail } from '../../core/text.ts';
import type { PackedPackage } from '../pack/pack.ts';

export interface Registry extends AsyncDisposable {
  /** Resolves once it listens. */
  url(): Promise<string>;
  /** Uploads the packages. Until that is done, a client's requests wait. */
  seed(packages: readonly PackedPackage[]): Promise<void>;
  requestLog: string;
}

/** Starts a loopback registry with no uplink: what was not uploaded to it cannot be had from it. */
export function startVerdaccio(sandbox: Sandbox, timeoutMs: number, urlPrefix = '/'): Registry {
  const dir = sandbox.scratchPath('verdaccio');
  mkdirSync(dir);
  const config = {
    self_path: path.join(dir, 'config.yaml'),
    storage: path.join(dir, 'storage'),
    url_prefix: urlPrefix,
    uplinks: {},
    packages: { '**': { access: '$all', publish: '$all' } },
    max_body_size: '400mb',
    web: { enable: false },
    log: { type: 'stderr', format: 'json', level: 'error' },
  };
  const main = compiledFile('drivers/install/registry/verdaccio-main.js');
  const requestLog = path.join(dir, 'requests.log');
  const child = sandbox.spawn([process.execPath, main, JSON.stringify(config), requestLog], {
    cwd: dir,
    piped: true,
  });
  const firstLine = once(createInterface(child.pipes.stdout), 'line');
  const url = async (): Promise<string> => {
    const line = await within(
      { reason: 'Verdaccio to start', timeoutMs },
      Promise.race([firstLine, child.exited]),
    );
    if (Array.isArray(line)) return `http://${LOOPBACK}:${String(line[0])}/`;
    throw new Error(`Verdaccio did not start: ${tail((await child.output()).stderr)}`);
  };
  return {
    requestLog,
    url,
    async seed(packages) {
      try {
        // Loaded late: an install from the cache needs none of it.
        const { uploadAll } = await import('./upload.ts');
        await within({ reason: 'the upload to Verdaccio', timeoutMs }, uploadAll(packages, await url()));
      } finally {
        child.pipes.stdin.on('error', () => undefined).end();
      }
    },
    [Symbol.asyncDispose]: () => child.kill(),
  };
}
