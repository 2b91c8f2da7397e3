import { z } from 'zod';
import { check } from '../core/tracer.ts';
import { installedCommand, packageDir } from '../install/installation.ts';
import type { ServiceSettings } from '../core/fields.ts';
import type { LaneConfig } from '../config/schema.ts';
import { excerpt, fill, mapStrings } from '../core/text.ts';
import { runsDirOf, type Target } from './chain/cli.ts';
import { freePort, LOOPBACK } from '../core/sandbox/loopback.ts';
import { startService, type Service } from '../core/sandbox/service.ts';
import { CheckFailure, UsageError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';

const configSchema = z.object({ sources: z.array(z.object({ path: z.string() })) });

/** There is no health route. /api/config names the watched folders, which tells this instance from any other. */
async function probe(url: string, root: string, timeoutMs: number): Promise<string | undefined> {
  const response = await fetch(`${url}/api/config`, { signal: AbortSignal.timeout(timeoutMs) }).catch(
    () => undefined,
  );
  if (!response) return undefined;
  const body = await response.text();
  const config = parseJson(body, configSchema);
  if (config.ok && config.value.sources.some((source) => source.path.startsWith(root))) return url;
  throw new CheckFailure(`The server at ${url} is not an observer of this project.`, {
    expected: `/api/config names a source in ${root}`,
    seen: `HTTP ${response.status} ${excerpt(body)}`,
  });
}

async function answers(url: string, timeoutMs: number): Promise<string | undefined> {
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(timeoutMs) }).catch(
    () => undefined,
  );
  await response?.body?.cancel();
  return response && url;
}

/** Starts a server of the installed platform on loopback. `ready` is its URL. */
export async function startServer(
  target: Target,
  name: string,
  settings: ServiceSettings,
  identify?: (url: string) => Promise<string | undefined>,
): Promise<Service<string>> {
  const { config, installation, sandbox } = target;
  const { serviceStartMs: startMs, stopMs } = config.timeouts;
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const cwd = packageDir(installation, settings.package);
  const values = { port: String(port), project: sandbox.project, runsDir: runsDirOf(target), package: cwd };
  const [bin, ...args] = settings.command;
  const service = await startService(sandbox, {
    name,
    argv: await installedCommand(installation, [bin, ...args.map((arg) => fill(arg, values))]),
    cwd,
    env: mapStrings(settings.env, (value) => fill(value, values)),
    probe: () => (identify ? identify(url) : answers(url, startMs)),
    startMs,
    stopMs,
  });
  // Only where an answer says whose it is: a stranger may get the port later.
  if (identify) sandbox.services.push({ name, answers: () => identify(url).then(Boolean, () => false) });
  return service;
}

function checkStart(
  target: Target,
  surface: string,
  start: () => Promise<Service<string>>,
): Promise<Service<string>> {
  return check(target.sandbox.tracer, 'ui.start', start, ({ ready }) => ({ note: `${surface} at ${ready}` }));
}

function observerOf({ observer }: LaneConfig): ServiceSettings {
  if (observer) return observer;
  throw new UsageError('The config has no "observer".', 'Add it, or use the fixture "surfaces".');
}

export function startObserver(target: Target): Promise<Service<string>> {
  const { config, sandbox } = target;
  const settings = observerOf(config);
  const identify = (url: string): Promise<string | undefined> =>
    probe(url, sandbox.root, config.timeouts.serviceStartMs);
  return checkStart(target, 'observer', () => startServer(target, 'The observer', settings, identify));
}

export function startSurface(
  target: Target,
  name: string,
  settings: ServiceSettings,
): Promise<Service<string>> {
  return checkStart(target, name, () => startServer(target, name, settings));
}

export function startConsole(target: Target, settings: ServiceSettings): Promise<Service<string>> {
  return startSurface(target, 'console-web', settings);
}
