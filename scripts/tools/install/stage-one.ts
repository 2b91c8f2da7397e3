import { mkdir, realpath, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { install } from '../../../drivers/install/install.ts';
import { openJob } from '../../../drivers/install/npm/client.ts';
import { describePacked } from '../../../drivers/install/pack/stamped.ts';
import type { InstallRequest } from '../../../drivers/install/request.ts';
import { installChecks, type CheckPlan } from '../../../drivers/lane/applicable.ts';
import { assess } from '../../../drivers/lane/evidence.ts';
import { os } from '../../../drivers/core/os/index.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { errorMessage, UsageError } from '../../../drivers/core/errors.ts';
import { emptyFolder, namesIn } from '../../../drivers/core/files.ts';
import { duration } from '../../../drivers/core/text.ts';
import { toExitCode } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { selfCommand } from '../../lane/config-flags.ts';
import { runDirectly } from '../../lane/direct.ts';
import { printJson, printProblem, Terminal } from '../../report/terminal.ts';
import { resolveRequest, type SourceFlags } from './source-flags.ts';

interface Work {
  /** The flag that names the folder to fill, and the field that shows it in the result. */
  field: 'prefix' | 'out';
  dir: string;
  checks(request: InstallRequest): CheckPlan;
  /** Returns more fields for the result. */
  fill(sandbox: Sandbox, request: InstallRequest): Promise<object>;
}

/** Takes only an empty or new folder, so that no file of the user's is at risk. Returns a function that undoes it. */
async function claimFolder(flag: string, wanted: string): Promise<() => Promise<void>> {
  if ((await namesIn(wanted)).length > 0)
    throw new UsageError(`${flag}: ${wanted} is not empty.`, 'Give an empty or a new folder.');
  const firstMade = await mkdir(wanted, { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`${flag}: cannot make the folder ${wanted} (${errorMessage(error)}).`);
  });
  return async () => {
    await emptyFolder(wanted);
    // One by one, since another run may have put its own folder into a parent that this one made.
    for (let dir = wanted; firstMade && dir.startsWith(firstMade); dir = path.dirname(dir))
      await rmdir(dir).catch(() => undefined);
  };
}

/** The folder is kept only when every check held, so that no unproved install lies about. */
async function fillFolder(flags: SourceFlags, work: Work): Promise<number> {
  const { request, env } = await resolveRequest(flags);
  const checks = work.checks(request);
  using interrupt = new Interrupt();
  const terminal = Terminal.for(flags);
  const discard = await claimFolder(`--${work.field}`, path.resolve(work.dir));
  const dir = await realpath(work.dir);
  let more = {};
  const findings = await runDirectly(work.field, { terminal, interrupt }, async (tempRoot, tracer) => {
    more = await work.fill(await Sandbox.create(tempRoot, { prefix: dir, env, tracer }), request);
  });
  const reproduce = (): string => os.commandLine([...selfCommand(), ...process.argv.slice(2)]);
  const { verdict, stages, failures } = assess({ ...findings, checks, partial: false, reproduce });
  if (verdict !== 'passed') await discard();

  const durationMs = Math.round(performance.now());
  if (flags.json) {
    const stage = { ...stages[0], name: undefined, status: undefined, durationMs };
    const told = failures.map((failure) => ({ ...failure, test: undefined }));
    printJson({ schemaVersion: 1, verdict, [work.field]: dir, ...stage, ...more, failures: told });
  }
  failures.forEach(printProblem);
  if (verdict === 'passed') terminal.line(['green', 'PASSED'], ` in ${duration(durationMs)}: ${dir}`);
  return interrupt.exitCode ?? toExitCode({ verdict, failures });
}

/** `platform-e2e install`. Returns the exit code. */
export function runInstall(flags: SourceFlags & { prefix: string }): Promise<number> {
  return fillFolder(flags, {
    field: 'prefix',
    dir: flags.prefix,
    checks: (request) => installChecks(request.install),
    fill: install,
  });
}

/** `platform-e2e pack`. Returns the exit code. */
export function runPack(flags: SourceFlags & { out: string }): Promise<number> {
  return fillFolder(flags, {
    field: 'out',
    dir: flags.out,
    checks({ workspace, tarballs }) {
      if (!workspace && !tarballs)
        throw new UsageError('The config has no workspace to pack.', 'Add --workspace.');
      return { 'install.pack': true };
    },
    async fill(sandbox, request) {
      const { checkPack, writeTarballs } = await import('../../../drivers/install/pack/pack.ts');
      const packed = await writeTarballs(await checkPack(openJob(sandbox, request)), sandbox.prefix);
      return {
        packages: packed.map((one) => ({ ...describePacked(one, one.integrity), file: one.tarball })),
      };
    },
  });
}
