import path from 'node:path';
import { check, type CheckResult } from '../core/tracer.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { describeExit, type Argv } from '../core/sandbox/child.ts';
import { CheckFailure, combineFailures, toProblem, UsageError } from '../core/errors.ts';
import { count, excerpt, list, tail } from '../core/text.ts';
import { installedCommand, type Installation } from './installation.ts';
import { listBins } from './manifest.ts';
import { findInScope, type InstalledCopy } from './proof/installed.ts';

interface BinsUnderTest {
  sandbox: Sandbox;
  installation: Installation;
  config: { scopes: string[]; smoke: { skipBins: string[] }; timeouts: { commandMs: number } };
}

interface Bin {
  name: string;
  file: string;
  copy: InstalledCopy;
}

function findBins({ installation, config }: BinsUnderTest): Bin[] {
  const bins = new Map<string, Bin>();
  for (const copy of findInScope(installation.modules, config.scopes)) {
    for (const [name, file] of Object.entries(listBins({ ...copy.manifest, name: copy.name }))) {
      const key = `${copy.name} ${name}`;
      if (!bins.has(key) || copy.ancestors.length === 0)
        bins.set(key, { name, file: path.join(copy.dir, file), copy });
    }
  }
  return [...bins.values()];
}

async function tryBin(
  target: BinsUnderTest,
  { name, file, copy }: Bin,
  flag: string,
): Promise<string | undefined> {
  // npm links only an entry package's bins into the prefix.
  const argv: Argv =
    copy.ancestors.length > 0 ? [file, flag] : await installedCommand(target.installation, [name, flag]);
  const result = await target.sandbox.exec(argv, { timeoutMs: target.config.timeouts.commandMs });
  const said = `${result.stdout}\n${result.stderr}`;
  const reason = /^\w*Error\b.*/m.exec(said)?.[0] ?? tail(said, 1);
  if (result.code !== 0) return `${describeExit(result)}: ${excerpt(reason, 120)}`;
  if (!said.trim()) return 'printed nothing';
  return flag === '--version' && !/\d+\.\d+/.test(said)
    ? `printed no version: ${excerpt(said, 80)}`
    : undefined;
}

async function runBins(target: BinsUnderTest): Promise<Partial<CheckResult>> {
  const { skipBins } = target.config.smoke;
  const declared = findBins(target);
  const unknown = skipBins.filter((name) => !declared.some((bin) => bin.name === name));
  if (unknown.length > 0)
    throw new UsageError(`smoke.skipBins: no installed package declares ${list(unknown)}.`);
  const bins = declared.filter(({ name }) => !skipBins.includes(name));
  if (bins.length === 0) throw new CheckFailure('The installed packages declare no bin to run.');
  const found: string[] = [];
  for (const bin of bins) {
    for (const flag of ['--version', '--help']) {
      const why = await tryBin(target, bin, flag).catch(
        (error: unknown) => `failed: ${toProblem(error).message.replace(/\.$/, '')}`,
      );
      if (why) found.push(`"${bin.name} ${flag}" of ${bin.copy.name} ${why}`);
    }
  }
  if (found.length > 0) throw combineFailures(found);
  return {
    note: `${count(bins.length, 'bin answers', 'bins answer')} --version and --help`,
    warnings: skipBins.length ? [`Not run, by smoke.skipBins: ${list(skipBins)}.`] : [],
    facts: { bins: { run: bins.map(({ name }) => name), skipped: skipBins } },
  };
}

/** Starts every bin of every in-scope package, which finds a missing import or a lost shebang. */
export async function checkBins(target: BinsUnderTest): Promise<void> {
  const prove = (): Promise<Partial<CheckResult>> => runBins(target);
  await check(target.sandbox.tracer, 'install.bins', prove, (seen) => seen);
}
