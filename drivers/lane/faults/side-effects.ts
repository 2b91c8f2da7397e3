// What a wrapped bin does after its real work. This runs inside the sandbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { corrupt } from '../../platforms/babysitter/journal/corrupt.ts';
import { fill } from '../../core/text.ts';
import { REPLIES } from '../../platforms/babysitter/cli.ts';
import { parseJson } from '../../core/json.ts';
import type { SideEffect } from './schema.ts';

/** It ends by itself once its HOME is gone, so that a control that survives leaves nothing either. */
const DAEMON = `
  const home = process.argv[1];
  fs.watch(path.dirname(home), () => fs.existsSync(home) || process.exit());
  net.createServer().listen(0, '127.0.0.1', () => console.log('up'));`.replace(/\n\s*/g, ' ');

async function leakDaemon(hidden: boolean): Promise<void> {
  const daemon = spawn(process.execPath, ['-e', DAEMON, homedir()], {
    stdio: ['ignore', 'pipe', 'ignore'],
    // There, Node takes any other child with it when it exits.
    detached: process.platform === 'win32',
    ...(hidden && { detached: true, env: {}, cwd: path.parse(process.cwd()).root }),
  });
  await once(daemon.stdout, 'data');
  daemon.stdout.destroy();
  daemon.unref();
}

function findRunDir(args: readonly string[], stdout: string): string {
  const reply = parseJson(stdout, REPLIES['run:create']);
  const dir = reply.ok ? reply.value.runDir : args.find((arg) => existsSync(path.join(arg, 'run.json')));
  if (dir === undefined) throw new Error('The wrapped call names no run directory.');
  return dir;
}

async function cause(effect: SideEffect, runDir: () => string): Promise<void> {
  if (effect.type === 'daemon') return leakDaemon(effect.hidden);
  if (effect.type === 'corrupt') return corrupt(runDir(), effect.kind, 1).then(() => undefined);
  if (effect.type === 'write') {
    const folders = {
      home: homedir(),
      tmp: tmpdir(),
      project: process.cwd(),
      prefix: process.env.npm_config_prefix ?? '',
    };
    const file = fill(effect.file, folders);
    await mkdir(path.dirname(file), { recursive: true });
    return writeFile(file, '');
  }
  for (const file of await glob(effect.files, { cwd: runDir(), absolute: true })) {
    const text = await readFile(file, 'utf8');
    if (effect.type === 'edit') await writeFile(file, text.split(effect.find).join(effect.replace));
    else if (text.includes(effect.holding ?? '')) await rm(file);
  }
}

export async function causeAll(
  effects: readonly SideEffect[],
  args: readonly string[],
  stdout: string,
): Promise<void> {
  for (const effect of effects) await cause(effect, () => findRunDir(args, stdout));
}
