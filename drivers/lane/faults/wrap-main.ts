// Stands in the place of an installed bin: WRAP_FILE REAL_BIN ARGS...
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { listen } from '../../core/sandbox/loopback.ts';
import type { Wrap } from './schema.ts';

const [spec = '', real = '', ...args] = process.argv.slice(2);
const wrap = JSON.parse(readFileSync(spec, 'utf8')) as Wrap;
const spoiled = wrap.when === undefined || args.includes(wrap.when);

async function runRealBin(): Promise<{ stdout: string; exitCode: number | null }> {
  // Loading this takes longer than most calls do, and only Windows has shims.
  const shims = process.platform === 'win32' ? await import('../../core/os/windows-shims.ts') : undefined;
  const [file, ...rest] = shims?.skipShim([real, ...args], { cwd: process.cwd(), env: {} }) ?? [
    real,
    ...args,
  ];
  const result = spawnSync(file, rest, {
    stdio: ['inherit', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (result.error) throw result.error;
  return { stdout: result.stdout, exitCode: result.status };
}

if (spoiled && wrap.hang) {
  // An open port keeps this process alive.
  await listen(createServer());
} else if (spoiled && wrap.reply !== undefined) {
  console.log(typeof wrap.reply === 'string' ? wrap.reply : JSON.stringify(wrap.reply));
} else {
  const { stdout, exitCode } = await runRealBin();
  if (spoiled && wrap.after.length > 0 && new RegExp(wrap.ifOutput ?? '').test(stdout))
    await (await import('./side-effects.ts')).causeAll(wrap.after, args, stdout);
  process.stdout.write(
    spoiled && wrap.rewrite ? stdout.split(wrap.rewrite.find).join(wrap.rewrite.replace) : stdout,
  );
  process.exitCode = exitCode ?? 1;
}
