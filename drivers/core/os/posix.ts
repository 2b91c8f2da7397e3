import path from 'node:path';
import { hasCode } from '../errors.ts';
import type { Os, ProcessTable } from './types.ts';

function commandLine(argv: readonly string[]): string {
  return argv
    .map((arg) => (/^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

export const posix: Omit<Os, keyof ProcessTable | 'browsers'> = {
  hasGroups: true,
  startGroup: (start) => start(),
  groupLives(leader) {
    try {
      return process.kill(-leader, 0);
    } catch (error) {
      return !hasCode(error, 'ESRCH');
    }
  },
  skipShim: (argv) => argv,
  ignoresCase: false,
  signal(pid, signal) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      // Gone, or not ours to end: the next listing tells which. macOS also gives EPERM for a group of zombies.
      if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
    }
    return Promise.resolve();
  },
  prefixLayout: (prefix) => ({
    bin: path.posix.join(prefix, 'bin'),
    modules: path.posix.join(prefix, 'lib', 'node_modules'),
  }),
  binFileName: (name) => name,
  shim: (argv) => `#!/bin/sh\nexec ${commandLine(argv)} "$@"\n`,
  entrance: (cwd, env) =>
    [
      '#!/bin/sh',
      `cd ${commandLine([cwd])} || exit`,
      '[ $# -gt 0 ] || set -- "${SHELL:-sh}"',
      `exec env -i TERM="$TERM" ${commandLine(Object.entries(env).map((pair) => pair.join('=')))} "$@"\n`,
    ].join('\n'),
  scriptKind: 'posix',
  scriptCommand: (file) => [file],
  shellCommand: (line) => ['/bin/sh', '-c', line],
  commandLine,
  shortTempFolder: '/tmp',
  systemVariables: [],
  homeVariables: (home, tmp) => ({ HOME: home, TMPDIR: tmp }),
};
