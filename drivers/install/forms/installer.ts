import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { isDirectory, listTree, removeTree } from '../../core/files.ts';
import { os } from '../../core/os/index.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import { Sandbox, strayFiles } from '../../core/sandbox/sandbox.ts';
import { sweepProcesses } from '../../core/sandbox/sweep.ts';
import { excerpt, fill, list, tail } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { execRouted, type Job, type LoggedResult } from '../npm/client.ts';
import { decodeUrl } from '../npm/debug-log.ts';
import type { PackedPackage } from '../pack/pack.ts';
import type { InstallLogs } from '../proof/origin.ts';
import { openOrigin } from '../registry/origin.ts';
import type { InstallSettings } from '../schema.ts';
import { forThisMachine, type Form } from './npm.ts';
import { buildRelease, corrupt, serveRelease, type Release } from './release.ts';

const SWEEP_LIMITS = { settleMs: 2000, stopMs: 2000 };

interface ScriptRun {
  name: string;
  result: LoggedResult;
  /** Whether it downloaded the archive. */
  fetched: boolean;
  trail: InstallLogs;
}

export async function readScript({ installer }: InstallSettings): Promise<{ name: string; bytes: Buffer }> {
  const file = installer[os.scriptKind];
  const bytes = await readFile(file).catch(() => {
    throw new UsageError(`install.installer.${os.scriptKind}: there is no file ${file}.`);
  });
  return { name: path.basename(file), bytes };
}

/** Runs a copy of the installer, as a user who has downloaded it alone would. */
async function runScript(job: Job, release: Release, packages: readonly PackedPackage[]): Promise<ScriptRun> {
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
  await using route = await openOrigin(job, packages);
  const values = { channel, baseUrl: server.url.slice(0, -1), prefix: sandbox.prefix };
  const argv = [...os.scriptCommand(copy), ...args.map((arg) => fill(arg, values))] as const;
  const result = await execRouted(job, route, argv, {
    env: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, fill(value, values)])),
  });
  const downloads = decodeUrl(await readFile(server.requestLog, 'utf8')).replace(/\?\S*/g, '');
  const fetched = downloads.includes(`GET /${release.archive} 200`);
  const requestLog = await route.readRequests();
  const title = `the archive ${release.archive}`;
  return {
    name,
    result,
    fetched,
    trail: { title, origin: route.origin, carrier: 'installer', npm: result.log, requestLog },
  };
}

/** Runs the installer again in a fresh sandbox, on the release with one byte changed. */
async function requireRefusal(job: Job, release: Release, packages: readonly PackedPackage[]): Promise<void> {
  const { tempRoot, tracer, ownEnv: env } = job.sandbox;
  const sandbox = await Sandbox.create(tempRoot, { tracer, env });
  await corrupt(release);
  const { name, result, fetched } = await runScript({ ...job, sandbox }, release, packages);
  const { found, doubts } = await sweepProcesses(tempRoot, sandbox.root, SWEEP_LIMITS);
  const installed = (await isDirectory(sandbox.prefix)) ? await listTree(sandbox.prefix) : [];
  const left = [
    ...found.map(({ command }) => `the process ${excerpt(command, 80)}`),
    ...doubts.map((doubt) => `a doubt: ${doubt}`),
    ...(await strayFiles(sandbox)),
    ...installed.map((entry) => `prefix/${entry.path}`),
  ];
  await removeTree(sandbox.root);
  if (result.code === 0)
    throw commandFailure(
      `${name} accepted an archive that does not match its checksum.`,
      result,
      'an error exit',
    );
  if (!fetched)
    throw commandFailure(`${name} failed before it had downloaded the corrupted archive.`, result);
  if (left.length > 0) {
    throw new CheckFailure(`${name} refused a corrupted archive, but left ${list(left, ', ', 2)}.`, {
      seen: list(left, '\n'),
    });
  }
}

/** The platform's own script installs a release that is made of the stamped packages and served on loopback. */
export function byInstaller(job: Job): Form {
  let release: Release;
  let packages: PackedPackage[];
  return {
    async deliver(all) {
      packages = forThisMachine(job, all);
      const tarballs = packages.map(({ tarball }) => tarball);
      release = await buildRelease(job, tarballs);
      const { name, result, fetched, trail } = await runScript(job, release, packages);
      if (result.code !== 0)
        throw commandFailure(`${name} failed: ${excerpt(tail(result.stderr || result.stdout, 1))}.`, result);
      if (fetched) return trail;
      const fix = 'Pass it {baseUrl} in install.installer.args or .env, and check install.installer.archive.';
      throw new CheckFailure(
        `${name} never downloaded ${release.archive}, so it did not install this release.`,
        { fix },
      );
    },
    afterwards: () =>
      check(
        job.sandbox.tracer,
        'install.refusal',
        () => requireRefusal(job, release, packages),
        () => ({ note: 'a corrupted archive is refused, and leaves nothing' }),
      ),
  };
}
