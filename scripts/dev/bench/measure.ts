import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { commandFailure } from '../../../drivers/core/sandbox/command.ts';
import type { Env } from '../../../drivers/core/sandbox/env.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { compiledFile } from '../../../drivers/core/own-files.ts';

export const LIMIT_MS = 600_000;

/** The command line under test. BENCH_CLI names the `dist/scripts/cli.js` of another build. */
export const CLI = path.resolve(process.env.BENCH_CLI ?? compiledFile('scripts/cli.js'));

/** Preloaded into a measured process. */
const NOTE_PEAK_MEMORY = `data:text/javascript,import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync(process.env.PEAK_FILE, String(process.resourceUsage().maxRSS)));`;

export interface Cost {
  seconds: number;
  /** Of the measured process alone. */
  peakMb: number;
}

/** A figure with its bound. Times are only ever compared with others from the same run. */
export interface Row {
  what: string;
  seen: string;
  value: number;
  unit: '×' | ' MB';
  atMost: number;
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The seconds that a Node program takes, which must succeed. */
export function timeNode(sandbox: Sandbox, argv: readonly string[], env?: Env): Promise<number> {
  return seconds(async () => {
    const result = await sandbox.exec([process.execPath, ...argv], { env, timeoutMs: LIMIT_MS });
    if (result.code !== 0) throw commandFailure('A measured command failed.', result);
  });
}

export async function measureCli(sandbox: Sandbox, ...args: string[]): Promise<Cost> {
  const PEAK_FILE = sandbox.scratchPath('peak');
  const elapsed = await timeNode(sandbox, [`--import=${NOTE_PEAK_MEMORY}`, CLI, ...args], { PEAK_FILE });
  return { seconds: elapsed, peakMb: Number(await readFile(PEAK_FILE, 'utf8')) / 1024 };
}

/** The median of each case. The cases take turns, so that a slow spell of the machine hits them alike. */
export async function medians<Name extends string>(
  rounds: number,
  cases: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const samples = (Object.keys(cases) as Name[]).map((name) => ({ name, values: [] as number[] }));
  for (let round = 0; round < rounds; round++)
    for (const { name, values } of samples) values.push(await cases[name]());
  const middle = samples.map(({ name, values }) => [
    name,
    values.sort((a, b) => a - b)[Math.floor(rounds / 2)],
  ]);
  return Object.fromEntries(middle) as Record<Name, number>;
}

export function ratio(what: string, ours: number, base: number, atMost: number, unit = 's'): Row {
  const digits = unit === 's' ? 2 : 0;
  return {
    what,
    seen: `${ours.toFixed(digits)} ${unit} / ${base.toFixed(digits)} ${unit}`,
    value: ours / base,
    unit: '×',
    atMost,
  };
}
