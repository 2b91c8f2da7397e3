import { z } from 'zod';
import { check } from '../checks/tracer.ts';
import { installedCommand, packageDir } from '../install/installation.ts';
import { fill } from '../platform/template.ts';
import type { Target } from '../run/cli.ts';
import { runsDirOf } from '../run/create.ts';
import { freePort, LOOPBACK } from '../sandbox/loopback.ts';
import { startService, type Service } from '../sandbox/service.ts';
import { CheckFailure } from '../support/errors.ts';
import { parseJson } from '../support/json.ts';
import { excerpt } from '../support/text.ts';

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

/** Starts the installed observer on loopback. `ready` is its URL. */
export function startObserver(target: Target): Promise<Service<string>> {
  const { platform, installation, sandbox } = target;
  const { observer, timeouts } = platform;
  const start = async (): Promise<Service<string>> => {
    const port = await freePort();
    const cwd = packageDir(installation, observer.package);
    const values = { port: String(port), project: sandbox.project, runsDir: runsDirOf(target), package: cwd };
    const [bin, ...args] = observer.command;
    return startService(sandbox, {
      name: 'The observer',
      argv: await installedCommand(installation, [bin, ...args.map((arg) => fill(arg, values))]),
      cwd,
      env: Object.fromEntries(
        Object.entries(observer.env).map(([name, value]) => [name, fill(value, values)]),
      ),
      probe: () => probe(`http://${LOOPBACK}:${port}`, sandbox.root, timeouts.serviceStartMs),
      startMs: timeouts.serviceStartMs,
      stopMs: timeouts.stopMs,
    });
  };
  return check(sandbox.tracer, 'ui.start', start, ({ ready }) => ({ note: `observer at ${ready}` }));
}
