import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { os } from '../../core/os/index.ts';
import type { InstallSettings } from '../schema.ts';
import { fill } from '../../core/text.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { execRouted, type Job, type Logged } from '../npm/client.ts';
import { plain } from '../npm/debug-log.ts';
import { serveRefusals } from '../registry/loopback-server.ts';
import { serveRelease, type Release } from './release.ts';

export interface ScriptRun {
  name: string;
  result: Logged;
  /** Whether it downloaded the archive. */
  fetched: boolean;
  /** Where the scopes were routed, and what was asked there. */
  refusals: { url: string; log: string };
}

export async function readScript({ installer }: InstallSettings): Promise<{ name: string; bytes: Buffer }> {
  const file = installer[os.scriptKind];
  const bytes = await readFile(file).catch(() => {
    throw new UsageError(`install.installer.${os.scriptKind}: there is no file ${file}.`);
  });
  return { name: path.basename(file), bytes };
}

/** Runs a copy of the installer, as a user who has downloaded it alone would. */
export async function runScript(job: Job, release: Release): Promise<ScriptRun> {
  const { sandbox, request } = job;
  const { channel, args, env } = request.install.installer;
  const { name, bytes } = await readScript(request.install);
  if (os.scriptKind === 'posix' && /^(\uFEFF|#!.*\r\n)/.test(bytes.toString())) {
    throw new CheckFailure(`${name} has a BOM or CRLF line ends, so no user's shell can run it.`, {
      fix: 'Save it as plain UTF-8 with LF, and add "*.sh text eol=lf" to .gitattributes.',
    });
  }
  const copy = sandbox.scratchPath(name);
  await writeFile(copy, bytes, { mode: 0o755 });
  await using server = await serveRelease(sandbox, release);
  await using refusals = await serveRefusals(sandbox);
  const values = { channel, baseUrl: server.url.slice(0, -1), prefix: sandbox.prefix };
  const result = await execRouted(
    job,
    { origin: refusals.url },
    [...os.scriptCommand(copy), ...args.map((arg) => fill(arg, values))],
    { env: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, fill(value, values)])) },
  );
  const downloads = plain(await readFile(server.requestLog, 'utf8')).replace(/\?\S*/g, '');
  return {
    name,
    result,
    fetched: downloads.includes(`GET /${release.archive} 200`),
    refusals: { url: refusals.url, log: await readFile(refusals.requestLog, 'utf8') },
  };
}
