// Stands in the place of an installed bin: WRAP_FILE REAL_BIN ARGS...
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { listen } from '../../core/sandbox/loopback.ts';
import type { Wrap } from './schema.ts';

const [spec = '', real = '', ...args] = process.argv.slice(2);
const wrap = JSON.parse(readFileSync(spec, 'utf8')) as Wrap;
const spoiled = wrap.when === undefined || args.includes(wrap.when);

if (spoiled && wrap.hang) {
  // Something to wait on for good.
  await listen(createServer());
} else if (spoiled && wrap.reply !== undefined) {
  console.log(typeof wrap.reply === 'string' ? wrap.reply : JSON.stringify(wrap.reply));
} else {
  const { execa } = await import('execa');
  const { stdout, exitCode } = await execa(real, args, {
    stdin: 'inherit',
    stderr: 'inherit',
    stripFinalNewline: false,
    reject: false,
  });
  if (spoiled && wrap.after.length > 0 && new RegExp(wrap.ifOutput ?? '').test(stdout))
    await (await import('./side-effects.ts')).causeAll(wrap.after, args, stdout);
  process.stdout.write(
    spoiled && wrap.rewrite ? stdout.split(wrap.rewrite.find).join(wrap.rewrite.replace) : stdout,
  );
  process.exitCode = exitCode ?? 1;
}
