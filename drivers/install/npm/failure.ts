import type { CommandResult } from '../../core/sandbox/command.ts';
import { Blocked, CheckFailure } from '../../core/errors.ts';
import { tail } from '../../core/text.ts';

const UNREACHABLE = ['ENOTFOUND', 'EAI_AGAIN', 'ECONNREFUSED', 'ETIMEDOUT', 'ENETUNREACH', 'EHOSTUNREACH'];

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
  if (UNREACHABLE.includes(code) || /CERT|^UNABLE_TO_/.test(code)) {
    return new Blocked(
      `${what} could not reach a registry: ${cause}.`,
      'Check the network, and the registry, proxy and cafile in your npm config.',
      UNREACHABLE.includes(code) ? { class: 'infra-flake' } : {},
    );
  }
  const seen = tail([result.stdout, told.length ? told.join('\n') : result.stderr].join('\n'), 12);
  return new CheckFailure(`${what} failed: ${cause.replace(/\.$/, '')}.`, {
    seen,
    command: result.commandLine,
    class: /^(E5\d\d|E429|ECONNRESET|EIDLETIMEOUT|ENOSPC)$/.test(code) ? 'infra-flake' : undefined,
  });
}
