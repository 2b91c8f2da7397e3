import { check } from '../../core/tracer.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import { Sandbox, strayFiles } from '../../core/sandbox/sandbox.ts';
import { CheckFailure } from '../../core/errors.ts';
import { isDirectory, listTree, removeTree } from '../../core/files.ts';
import { excerpt, list, tail } from '../../core/text.ts';
import { sweepProcesses } from '../../core/sandbox/sweep.ts';
import type { Job } from '../npm/client.ts';
import { buildRelease, corrupt, type Release } from '../release/release.ts';
import { runScript } from '../release/script.ts';
import type { Form } from './form.ts';
import { forThisMachine } from './tarball.ts';

const STOP_MS = 2000;

/** A second machine, where the same installer meets the same release with one byte changed. */
async function requireRefusal(job: Job, release: Release): Promise<void> {
  const { tempRoot, tracer, ownEnv: env } = job.sandbox;
  const sandbox = await Sandbox.create(tempRoot, { tracer, env });
  await corrupt(release);
  const { name, result, fetched } = await runScript({ ...job, sandbox }, release);
  const { found, doubts } = await sweepProcesses(tempRoot, sandbox.root, {
    settleMs: STOP_MS,
    stopMs: STOP_MS,
  });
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
  return {
    async deliver(packages) {
      const tarballs = forThisMachine(job, packages).map(({ tarball }) => tarball);
      release = await buildRelease(job, tarballs);
      const { name, result, fetched, refusals } = await runScript(job, release);
      if (result.code !== 0)
        throw commandFailure(`${name} failed: ${excerpt(tail(result.stderr || result.stdout, 1))}.`, result);
      if (!fetched) {
        throw new CheckFailure(
          `${name} never downloaded ${release.archive}, so it did not install this release.`,
          {
            fix: 'Pass it {baseUrl} in install.installer.args or .env, and check install.installer.archive.',
          },
        );
      }
      const title = `the archive ${release.archive}`;
      return { title, origin: refusals.url, carrier: 'installer', npm: result.log, requestLog: refusals.log };
    },
    afterwards: () =>
      check(
        job.sandbox.tracer,
        'install.refusal',
        () => requireRefusal(job, release),
        () => ({ note: 'a corrupted archive is refused, and leaves nothing' }),
      ),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
