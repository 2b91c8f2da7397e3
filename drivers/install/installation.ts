import { existsSync } from 'node:fs';
import path from 'node:path';
import { os } from '../core/os/index.ts';
import type { Argv } from '../core/sandbox/child.ts';
import { CheckFailure } from '../core/errors.ts';
import { namesIn } from '../core/files.ts';
import { list } from '../core/text.ts';

/** What stage 1 hands on. Later stages work in the same way after every form of install. */
export interface Installation {
  prefix: string;
  /** The folder of the entry packages. */
  modules: string;
  /** The commit of a published release, where its registry names one. */
  commit?: string;
}

export function packageDir({ modules }: Installation, name: string): string {
  return path.join(modules, name);
}

/** Resolves a command's program in the prefix, never on PATH, where last week's release may be. */
export async function installedCommand({ prefix }: Installation, [name, ...args]: Argv): Promise<Argv> {
  if (name === 'node') return [process.execPath, ...args];
  const { bin } = os.prefixLayout(prefix);
  const file = path.join(bin, os.binFileName(name));
  if (existsSync(file)) return [file, ...args];
  throw new CheckFailure(`The installed packages have no bin "${name}".`, {
    seen: `the prefix has ${list(await namesIn(bin)) || 'no bins'}`,
  });
}
