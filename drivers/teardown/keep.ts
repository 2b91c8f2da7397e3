// Sandboxes that stay after a run, for a person to look into. Their processes are ended and judged as ever.
import { existsSync } from 'node:fs';
import { appendFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { MARKER_VARIABLE, os } from '../core/os/index.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { readJsonLines } from '../core/json.ts';

const keptSchema = z.object({ label: z.string(), enter: z.string() });
export type Kept = z.infer<typeof keptSchema>;

export function keepSandboxes(tempRoot: TempRoot): Promise<void> {
  return writeFile(tempRoot.keeping, '');
}

export function isKeeping(tempRoot: TempRoot): boolean {
  return existsSync(tempRoot.keeping);
}

/** Returns the command that opens a shell in the sandbox. The shell is not marked, so no teardown ends it. */
export async function writeEntrance({ scratch, project, env }: Sandbox): Promise<string> {
  const file = path.join(scratch, os.binFileName('enter'));
  const unmarked = Object.entries(env).filter(([name]) => name !== MARKER_VARIABLE);
  await writeFile(file, os.entrance(project, Object.fromEntries(unmarked)), { mode: 0o700 });
  return os.commandLine([file]);
}

export async function noteKept(sandbox: Sandbox, label: string): Promise<void> {
  const kept: Kept = { label, enter: await writeEntrance(sandbox) };
  await appendFile(sandbox.tempRoot.keeping, `${JSON.stringify(kept)}\n`);
}

export function keptSandboxes(tempRoot: TempRoot): Promise<Kept[]> {
  return readJsonLines(tempRoot.keeping, keptSchema);
}

/** Makes the temp root the user's: without an owner, no later run takes it for abandoned. */
export async function handOver(tempRoot: TempRoot): Promise<void> {
  for (const file of [tempRoot.owner, tempRoot.secrets]) await rm(file, { force: true });
}
