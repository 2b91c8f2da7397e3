import { pathToFileURL } from 'node:url';
import type { LaneConfig } from '../../config/schema.ts';
import type { Env } from '../../core/sandbox/env.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { SurfaceSettings } from '../../config/surface.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { compiledFile } from '../../core/own-files.ts';
import { freePort, HELD_TO_LOOPBACK, LOOPBACK } from '../../core/sandbox/loopback.ts';
import { startService, type Service, type ServicePlan } from '../../core/sandbox/service.ts';
import { excerpt, fill, mapStrings } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { installedCommand, packageDir, type Installation } from '../../install/installation.ts';
import type { ServerPlan } from '../../platforms/driver.ts';

/** What a server needs of the platform under test. */
export interface ServerHost {
  config: LaneConfig;
  installation: Installation;
  sandbox: Sandbox;
  project: string;
  runsDir: string;
  env: Env;
}

type ServerSettings = NonNullable<SurfaceSettings['server']>;

/** The command that serves on `port`, with its folder and its environment. */
export async function planServer(
  { installation, sandbox, project, runsDir, env: hostEnv }: ServerHost,
  settings: ServerSettings,
  port: number,
): Promise<Pick<ServicePlan<string>, 'argv' | 'cwd' | 'env'>> {
  const cwd = packageDir(installation, settings.package);
  const values = { port: String(port), project, runsDir, package: cwd };
  const [bin, ...args] = settings.command;
  const env = { ...hostEnv, ...mapStrings(settings.env, (value) => fill(value, values)) };
  if (settings.loopbackOnly) {
    const preload = pathToFileURL(compiledFile('drivers/core/sandbox/loopback-main.js'));
    env.NODE_OPTIONS = `--import=${preload.href} ${env.NODE_OPTIONS ?? sandbox.env.NODE_OPTIONS ?? ''}`;
  }
  return {
    argv: await installedCommand(installation, [bin, ...args.map((arg) => fill(arg, values))]),
    cwd,
    env,
  };
}

/** Starts a server of the installed platform on loopback. `ready` is its URL. */
export async function startServer(
  target: ServerHost,
  name: string,
  settings: ServerSettings,
  options: { port?: number; stops?: ServicePlan<string>['stops']; ready?: ServerPlan['ready'] } = {},
): Promise<Service<string>> {
  const { config, sandbox } = target;
  const { serviceStartMs: startMs, stopMs } = config.timeouts;
  const { identityPath } = settings;
  const port = options.port ?? (await freePort());
  const url = `http://${LOOPBACK}:${port}`;

  const probe = async (): Promise<string | undefined> => {
    if (options.ready) return (await options.ready(url)) ? url : undefined;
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

  const plan = await planServer(target, settings, port);
  const service = await startService(sandbox, {
    ...plan,
    name,
    probe,
    startMs,
    stopMs,
    stops: options.stops,
  });
  // Stage 6 asks only a server that says whose it is, since another program may get the port later.
  if (identityPath) sandbox.services.push({ name, answers: () => probe().then(Boolean, () => false) });
  return service;
}

export function requireServer({ field, server }: SurfaceSettings): ServerSettings {
  if (server) return server;
  throw new UsageError(`The config has no "${field}".`, 'Add it, or use the fixture "surfaces".');
}

/** Starts the server of a UI, as the check "ui.start". It is stopped with its whole group: "ui.stop" looks for orphans. */
export async function startSurface(
  target: ServerHost,
  settings: SurfaceSettings,
  port?: number,
): Promise<Service<string>> {
  const [name, server] = [settings.name, requireServer(settings)];
  const start = async (): Promise<Service<string> & { stderr: string }> => {
    const service = await startServer(target, name, server, { port, stops: 'group' });
    return { ...service, stderr: (await service.child.output()).stderr };
  };
  return check(target.sandbox.tracer, 'ui.start', start, ({ ready, stderr }) => ({
    note: `${name} at ${ready}`,
    warnings: stderr
      .split(/\r?\n/)
      .filter((line) => line.startsWith(HELD_TO_LOOPBACK))
      .map((line) => `${name} ${line.slice(HELD_TO_LOOPBACK.length)}, which loopbackOnly prevented.`),
  }));
}
