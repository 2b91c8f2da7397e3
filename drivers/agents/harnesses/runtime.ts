import path from 'node:path';
import { execa } from 'execa';
import satisfies from 'semver/functions/satisfies.js';
import which from 'which';
import { Blocked } from '../../core/errors.ts';
import { hostPath } from '../../core/sandbox/env.ts';
import type { Harness } from './harness-schema.ts';

const TITLES = { node: 'Node', bun: 'Bun' };
const VERSION_MS = 30_000;

/** The folder of the first runtime on PATH that the harness accepts. There is none when the lane's own Node will do. */
export async function findRuntime(
  { title, runtime }: Pick<Harness, 'title' | 'runtime'>,
  env = process.env,
): Promise<string | undefined> {
  if (!runtime || (runtime.name === 'node' && satisfies(process.version, runtime.version))) return undefined;
  const search = { path: hostPath(env).join(path.delimiter), all: true, nothrow: true } as const;
  const others = new Set<string>();
  for (const file of (await which(runtime.name, search)) ?? []) {
    const { stdout } = await execa(file, ['--version'], { reject: false, timeout: VERSION_MS });
    if (satisfies(stdout.trim(), runtime.version)) return path.dirname(file);
    others.add(stdout.trim() || 'one that does not start');
  }
  const wanted = `${TITLES[runtime.name]} ${runtime.version}`;
  throw new Blocked(
    `${title} needs ${wanted}, and PATH has ${others.size > 0 ? `only ${[...others].join(', ')}` : 'none'}.`,
    `Put ${wanted} anywhere on PATH. The platform stays on the Node that runs the lane.`,
  );
}
