import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { hostPath } from '../../core/sandbox/env.ts';
import { Blocked } from '../../core/errors.ts';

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
