import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { commandFailure } from '../../../drivers/core/sandbox/command.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { compiledFile } from '../../../drivers/core/own-files.ts';

export const LIMIT_MS = 600_000;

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

/** Runs a Node program that must succeed. */
export async function measureNode(sandbox: Sandbox, ...argv: string[]): Promise<Cost> {
  const file = sandbox.scratchPath('peak');
  const preload = `--import=${pathToFileURL(compiledFile('scripts/dev/bench/peak-memory.js')).href}`;
  const options = { env: { PEAK_MEMORY_FILE: file }, timeoutMs: LIMIT_MS };
  const elapsed = await seconds(async () => {
    const result = await sandbox.exec([process.execPath, preload, ...argv], options);
    if (result.code !== 0) throw commandFailure('A measured command failed.', result);
  });
  return { seconds: elapsed, peakMb: Number(await readFile(file, 'utf8')) / 1024 };
}

export function measureCli(sandbox: Sandbox, ...args: string[]): Promise<Cost> {
  return measureNode(sandbox, compiledFile('scripts/cli.js'), ...args);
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
