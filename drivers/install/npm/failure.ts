import type { CommandResult } from '../../core/sandbox/command.ts';
import { Blocked, CheckFailure } from '../../core/errors.ts';
import { tail } from '../../core/text.ts';

const UNREACHABLE = ['ENOTFOUND', 'EAI_AGAIN', 'ECONNREFUSED', 'ETIMEDOUT', 'ENETUNREACH', 'EHOSTUNREACH'];

export function unreachable(what: string, cause: string, code: string): Blocked {
  return new Blocked(
    `${what} could not reach a registry: ${cause}.`,
    'Check the network, and the registry, proxy and cafile in your npm config.',
    UNREACHABLE.includes(code) ? { class: 'infra-flake' } : {},
  );
}

/** npm's own account of an error, without its prefixes and boilerplate. */
export function npmFailure(what: string, result: CommandResult): Error {
  const lines = [...result.stderr.matchAll(/^npm (?:error|ERR!) (.+)$/gm)]
    .map(([, line = '']) => line.trim())
    .filter(
      (line) => !/complete log|^(errno|syscall|404$)|Note that you can also|tarball, folder, http/.test(line),
    );
  const code = lines.find((line) => line.startsWith('code '))?.slice(5) ?? '';
  const told = lines.filter((line) => !line.startsWith('code '));
  const folder = told
    .find((line) => line.startsWith('path '))
    ?.slice(5)
    .replaceAll('\\', '/');
  const cause =
    folder && told.includes('command failed')
      ? `a script of ${folder.replace(/.*node_modules\//, '')} exited with ${code}`
      : (told[0] ?? code) || 'it gave no reason';
  if (UNREACHABLE.includes(code) || /CERT|^UNABLE_TO_/.test(code)) return unreachable(what, cause, code);
  // A script in the foreground writes to npm's own streams.
  const printed = told.length ? result.stderr.replace(/^npm .*$/gm, '') : result.stderr;
  const seen = tail([result.stdout, printed, ...told].join('\n'), 12);
  const refused = /^EALLOW(GIT|REMOTE)$/.test(code) && /Refusing to fetch "(.+)"/.exec(result.stderr)?.[1];
  if (refused) {
    return new CheckFailure(
      `${what} failed: npm refuses ${refused}, as npm 12 does every git or URL dependency, and a tarball that is not on its package's registry.`,
      {
        fix: 'Depend on a published version, or bundle the package.',
        command: result.commandLine,
      },
    );
  }
  return new CheckFailure(`${what} failed: ${cause.replace(/\.$/, '')}.`, {
    seen,
    command: result.commandLine,
    class: /^(E5\d\d|E429|ECONNRESET|EIDLETIMEOUT|ENOSPC)$/.test(code) ? 'infra-flake' : undefined,
  });
}
