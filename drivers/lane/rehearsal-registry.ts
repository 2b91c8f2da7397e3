import { randomBytes } from 'node:crypto';
import { openJob } from '../install/npm/client.ts';
import { bearer, serveGuarded } from '../install/registry/guarded.ts';
import { toInstallRequest } from '../install/request.ts';
import type { RoutedSettings } from '../install/schema.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';

const TOKEN_VARIABLE = 'PLATFORM_E2E_REHEARSAL_TOKEN';

/** Publishes the platform's source to a guarded loopback registry, and puts its token into this process's environment. */
export async function startRehearsalRegistry(
  tempRoot: TempRoot,
  config: LaneConfig,
): Promise<{ routed: RoutedSettings } & AsyncDisposable> {
  const sandbox = await Sandbox.create(tempRoot, { env: config.env });
  const token = randomBytes(24).toString('base64url');
  const registry = await serveGuarded(openJob(sandbox, toInstallRequest(config)), bearer(token));
  process.env[TOKEN_VARIABLE] = token;
  return {
    routed: {
      registry: registry.url,
      requestLog: registry.requestLog,
      tokenEnv: TOKEN_VARIABLE,
      version: 'latest',
    },
    [Symbol.asyncDispose]: () => registry[Symbol.asyncDispose](),
  };
}
