import path from 'node:path';
import { checkBins } from '../../../drivers/install/bins.ts';
import { install } from '../../../drivers/install/install.ts';
import { openJob } from '../../../drivers/install/npm/client.ts';
import { describePacked } from '../../../drivers/install/pack/stamped.ts';
import type { InstallRequest } from '../../../drivers/install/request.ts';
import { installChecks, type CheckPlan } from '../../../drivers/lane/applicable.ts';
import { assess } from '../../../drivers/lane/evidence.ts';
import { os } from '../../../drivers/core/os/index.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { duration, mapStrings } from '../../../drivers/core/text.ts';
import { toExitCode } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { selfCommand } from '../../lane/config-flags.ts';
import { runDirectly } from '../../lane/direct.ts';
import { printJson, printProblem, Terminal } from '../../report/terminal.ts';
import { openDraft } from './draft-folder.ts';
import { resolveRequest, type ResolvedRequest, type SourceFlags } from './source-flags.ts';

const BIN_TIMEOUTS = { commandMs: 30_000, stopMs: 3000 };

interface Work {
  /** The flag that names the folder to fill, and the field that shows it in the result. */
  field: 'prefix' | 'out';
  dir: string;
  checks(request: InstallRequest): CheckPlan;
  /** Returns more fields for the result. */
  fill(sandbox: Sandbox, resolved: ResolvedRequest): Promise<object>;
}

/** The folder is kept only when every check held, so that no unproved install lies about. */
async function fillFolder(flags: SourceFlags, work: Work): Promise<number> {
  const resolved = await resolveRequest(flags);
  const { request, env } = resolved;
  const checks = work.checks(request);
  using interrupt = new Interrupt();
  const terminal = Terminal.for(flags);
  const folder = await openDraft(`--${work.field}`, path.resolve(work.dir));
  const { dir } = folder;
  let more = {};
  const findings = await runDirectly(work.field, { terminal, interrupt }, async (tempRoot, tracer) => {
    const sandbox = await Sandbox.create(tempRoot, { prefix: folder.draft, env, tracer });
    more = mapStrings(await work.fill(sandbox, resolved), folder.relocate);
  }).catch(async (error: unknown) => {
    await folder.discard();
    throw error;
  });
  const reproduce = (): string => os.commandLine([...selfCommand(), ...process.argv.slice(2)]);
  const { verdict, stages, failures } = assess({ ...findings, checks, partial: false, reproduce });
  await (verdict === 'passed' ? folder.keep() : folder.discard());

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

export type InstallFlags = SourceFlags & { prefix: string; skipBin?: string[] };

/** `platform-e2e install`. Returns the exit code. */
export function runInstall(flags: InstallFlags): Promise<number> {
  return fillFolder(flags, {
    field: 'prefix',
    dir: flags.prefix,
    checks: (request) => ({ ...installChecks(request.install), 'install.bins': true }),
    async fill(sandbox, { request, skipBins }) {
      const installation = await install(sandbox, request);
      const smoke = { skipBins: [...skipBins, ...(flags.skipBin ?? [])] };
      await checkBins(
        { sandbox, installation, config: { ...request, smoke, timeouts: BIN_TIMEOUTS } },
        'loads',
      );
      return installation;
    },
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
    async fill(sandbox, { request }) {
      const { checkPack, writeTarballs } = await import('../../../drivers/install/pack/pack.ts');
      const packed = await writeTarballs(await checkPack(openJob(sandbox, request)), sandbox.prefix);
      return {
        packages: packed.map((one) => ({ ...describePacked(one, one.integrity), file: one.tarball })),
      };
    },
  });
}
