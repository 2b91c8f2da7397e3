import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { z } from 'zod';
import { hostPath } from '../../core/sandbox/env.ts';
import { Blocked } from '../../core/errors.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';

export const NPM_START_MS = 30_000;

const npmManifest = z.object({ name: z.literal('npm'), version: z.string() });

export interface Npm {
  executable: string;
  /** npm's own package, which holds its built-in config. A version manager's shim hides it. */
  root: string;
}

/** The npm that the user's shell would run. */
export function locateNpm(): Npm {
  const dirs = [...hostPath(process.env), path.dirname(process.execPath)];
  const executable = which.sync('npm', { path: dirs.join(path.delimiter), nothrow: true });
  if (!executable) throw new Blocked('npm is not on PATH.', 'Install npm 10 or later.');
  const dir = path.dirname(realpathSync(executable));
  const besideShim = path.join(dir, 'node_modules', 'npm');
  return { executable, root: existsSync(besideShim) ? besideShim : path.dirname(dir) };
}

/** Reads npm's manifest, which saves a start of npm. Behind a shim it asks npm, in the sandbox if there is one. */
export async function readNpmVersion({ root, executable }: Npm, sandbox?: Sandbox): Promise<string> {
  const manifest = parseJson((await readTextIfPresent(path.join(root, 'package.json'))) ?? '', npmManifest);
  if (manifest.ok) return manifest.value.version;
  const { stdout } = await (sandbox
    ? sandbox.exec([executable, '--version'], { timeoutMs: NPM_START_MS })
    : execa(executable, ['--version'], { stdin: 'ignore', timeout: NPM_START_MS }));
  return stdout.trim();
}

/** npm 12 and later run no install script unless told to, refuse git and URL dependencies, and ignore a shrinkwrap. */
export async function isNpm12(npm: Npm, sandbox: Sandbox): Promise<boolean> {
  return Number.parseInt(await readNpmVersion(npm, sandbox)) >= 12;
}
