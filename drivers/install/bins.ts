import { readFile } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { CheckFailure, combineFailures, toProblem, UsageError } from '../core/errors.ts';
import { isDirectory } from '../core/files.ts';
import type { Argv } from '../core/sandbox/child.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import { sweepProcesses } from '../core/sandbox/sweep.ts';
import { count, duration, excerpt, list } from '../core/text.ts';
import { check, type CheckResult } from '../core/tracer.ts';
import { startBin, type Start } from './bin-start.ts';
import { readBins } from './clean-manifest.ts';
import { installedCommand, type Installation } from './installation.ts';
import { findInScope, type InstalledCopy } from './proof/installed.ts';

/** A bin that is still running by then is taken for a server. */
const START_MS = 10_000;
const AT_ONCE = 2;

interface BinsUnderTest {
  sandbox: Sandbox;
  installation: Installation;
  config: {
    scopes: string[];
    external: string[];
    smoke: { skipBins: string[] };
    timeouts: { commandMs: number; stopMs: number };
  };
}

/**
 * A release must answer --version and --help. In a lane a bin need only start, so it may refuse the flag.
 * `install` knows nothing of the bins, so there only a crash counts.
 */
type Demand = 'answers' | 'starts' | 'loads';

interface Bin {
  name: string;
  file: string;
  copy: InstalledCopy;
}

const hasShebang = async (file: string): Promise<boolean> =>
  !(await isDirectory(file)) && (await readFile(file, 'latin1')).startsWith('#!');

async function findBins({ installation, config }: BinsUnderTest): Promise<Bin[]> {
  const bins = new Map<string, Bin>();
  for (const copy of findInScope(installation.modules, config)) {
    for (const [name, file] of Object.entries(
      await readBins({ ...copy.manifest, name: copy.name }, copy.dir),
    )) {
      // A folder of bins may hold their helpers too.
      if (!copy.manifest.bin && !(await hasShebang(path.join(copy.dir, file)))) continue;
      const key = `${copy.name} ${name}`;
      if (!bins.has(key) || copy.ancestors.length === 0)
        bins.set(key, { name, file: path.join(copy.dir, file), copy });
    }
  }
  return [...bins.values()];
}

/** By its link, as a user starts it. npm links only the bins of entry packages, and one for each name. */
async function findProgram(installation: Installation, bin: Bin, all: readonly Bin[]): Promise<Argv> {
  // A shell would run such a file as a script of its own.
  if (/\.[cm]?js$/.test(bin.file) && !(await hasShebang(bin.file)))
    throw new CheckFailure(`${path.basename(bin.file)} does not begin with a "#!" line.`);
  const [linked, rival] = all.filter(({ name, copy }) => name === bin.name && copy.ancestors.length === 0);
  const byFile: Argv = [bin.file];
  return linked === bin && !rival ? installedCommand(installation, [bin.name]).catch(() => byFile) : byFile;
}

function findFault(start: Start, flag: string, demand: Demand): string | undefined {
  if (demand === 'loads' && start.kind === 'broken' && start.ran) return undefined;
  if (start.kind === 'broken' || (start.kind === 'refused' && demand === 'answers')) return start.why;
  if (start.kind !== 'answered' || flag !== '--version' || /\d+\.\d+/.test(start.said)) return undefined;
  return `printed no version: ${excerpt(start.said, 80)}`;
}

async function runBins(target: BinsUnderTest, demand: Demand): Promise<Partial<CheckResult>> {
  const { installation, config } = target;
  const { skipBins } = config.smoke;
  const declared = await findBins(target);
  const unknown = skipBins.filter((name) => !declared.some((bin) => bin.name === name));
  const bins = declared.filter(({ name }) => !skipBins.includes(name));
  if (demand === 'answers' && unknown.length > 0)
    throw new UsageError(`smoke.skipBins: no installed package declares ${list(unknown)}.`);
  if (demand === 'answers' && bins.length === 0)
    throw new CheckFailure('The installed packages declare no bin to run.');

  if (declared.length + skipBins.length === 0)
    return { note: 'no package has a bin', facts: { bins: { run: [], skipped: [] } } };

  // Its own sandbox, since what a server leaves when it is killed is not the platform's fault.
  const { tempRoot, prefix, ownEnv: env, tracer } = target.sandbox;
  const sandbox = await Sandbox.create(tempRoot, { prefix, env, tracer });
  const limitMs = Math.min(START_MS, config.timeouts.commandMs);
  const staying: string[] = [];
  const tryBin = async (bin: Bin): Promise<string[]> => {
    const faults: string[] = [];
    for (const flag of demand === 'answers' ? ['--version', '--help'] : ['--help']) {
      const start = await findProgram(installation, bin, declared)
        .then((program) => startBin(sandbox, [...program, flag], limitMs))
        .catch((error: unknown): Start => {
          return { kind: 'broken', why: `failed: ${toProblem(error).message.replace(/\.$/, '')}` };
        });
      const why = findFault(start, flag, demand);
      if (why) faults.push(`"${bin.name} ${flag}" of ${bin.copy.name} ${why}`);
      if (start.kind === 'stays') staying.push(bin.name);
      if (start.kind === 'stays' || start.kind === 'serves') break;
    }
    return faults;
  };
  const found = (await pLimit(AT_ONCE).map(bins, tryBin)).flat();
  const { doubts } = await sweepProcesses(tempRoot, sandbox.root, { ...config.timeouts, settleMs: 0 });
  found.push(...doubts.map((doubt) => `A bin may still be running: ${doubt}`));
  if (found.length > 0) {
    const { message, seen, findings } = combineFailures(found).problem;
    throw new CheckFailure(message, {
      seen,
      findings,
      fix: `If a bin cannot be started by itself, list it in ${demand === 'loads' ? '--skip-bin or ' : ''}smoke.skipBins.`,
    });
  }
  return {
    note: count(bins.length, 'bin starts', 'bins start'),
    warnings: [
      ...(skipBins.length ? [`Not run, by smoke.skipBins: ${list(skipBins)}.`] : []),
      ...(staying.length
        ? [`Taken for a server, since it still ran after ${duration(limitMs)}: ${list(staying.sort())}.`]
        : []),
    ],
    facts: { bins: { run: bins.map(({ name }) => name), skipped: skipBins } },
  };
}

/** Starts every bin of every in-scope package, which finds a missing import or a lost shebang. */
export async function checkBins(target: BinsUnderTest, demand: Demand = 'answers'): Promise<void> {
  const prove = (): Promise<Partial<CheckResult>> => runBins(target, demand);
  await check(target.sandbox.tracer, 'install.bins', prove, (seen) => seen);
}
