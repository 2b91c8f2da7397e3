import type { LaneConfig } from '../../config/schema.ts';
import type { Env } from '../../core/sandbox/env.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { SurfaceSettings } from '../../config/surface.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { freePort, LOOPBACK } from '../../core/sandbox/loopback.ts';
import { startService, type Service } from '../../core/sandbox/service.ts';
import { excerpt, fill, mapStrings } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { installedCommand, packageDir, type Installation } from '../../install/installation.ts';

/** What a server needs of the platform under test. */
interface ServerHost {
  config: LaneConfig;
  installation: Installation;
  sandbox: Sandbox;
  project: string;
  runsDir: string;
  env: Env;
}

/** Starts a server of the installed platform on loopback. `ready` is its URL. */
export async function startServer(
  target: ServerHost,
  name: string,
  settings: NonNullable<SurfaceSettings['server']>,
): Promise<Service<string>> {
  const { config, installation, sandbox } = target;
  const { serviceStartMs: startMs, stopMs } = config.timeouts;
  const { identityPath } = settings;
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;

  const probe = async (): Promise<string | undefined> => {
    const response = await fetch(url + (identityPath ?? ''), {
      redirect: identityPath ? 'follow' : 'manual',
      signal: AbortSignal.timeout(startMs),
    }).catch(() => undefined);
    if (!response || !identityPath) {
      await response?.body?.cancel();
      return response && url;
    }
    const body = await response.text();
    // JSON doubles the backslashes of a Windows path.
    if (body.replaceAll('\\\\', '\\').includes(sandbox.root)) return url;
    const what = `${/^[aeiou]/i.test(name) ? 'an' : 'a'} ${name}`;
    throw new CheckFailure(`The server at ${url} is not ${what} of this project.`, {
      expected: `${identityPath} names a folder in ${sandbox.root}`,
      seen: `HTTP ${response.status} ${excerpt(body)}`,
    });
  };

  const cwd = packageDir(installation, settings.package);
  const values = { port: String(port), project: target.project, runsDir: target.runsDir, package: cwd };
  const [bin, ...args] = settings.command;
  const service = await startService(sandbox, {
    name,
    argv: await installedCommand(installation, [bin, ...args.map((arg) => fill(arg, values))]),
    cwd,
    env: { ...target.env, ...mapStrings(settings.env, (value) => fill(value, values)) },
    probe,
    startMs,
    stopMs,
  });
  // Stage 6 asks only a server that says whose it is, since another program may get the port later.
  if (identityPath) sandbox.services.push({ name, answers: () => probe().then(Boolean, () => false) });
  return service;
}

/** Starts the server of a UI, as the check "ui.start". */
export function startSurface(
  target: ServerHost,
  { name, field, server }: SurfaceSettings,
): Promise<Service<string>> {
  if (!server)
    throw new UsageError(`The config has no "${field}".`, 'Add it, or use the fixture "surfaces".');
  return check(
    target.sandbox.tracer,
    'ui.start',
    () => startServer(target, name, server),
    ({ ready }) => ({ note: `${name} at ${ready}` }),
  );
}
