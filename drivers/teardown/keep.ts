// Sandboxes that stay after a run, for a person to look into. Their processes are ended and judged as ever.
import { existsSync } from 'node:fs';
import { appendFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { MARKER_VARIABLE, os } from '../os/index.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Site } from '../sandbox/site.ts';
import { readJsonLines } from '../support/json.ts';

const keptSchema = z.object({ label: z.string(), enter: z.string() });
export type Kept = z.infer<typeof keptSchema>;

export function keepSandboxes(site: Site): Promise<void> {
  return writeFile(site.keeping, '');
}

export function isKeeping(site: Site): boolean {
  return existsSync(site.keeping);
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
  await appendFile(sandbox.site.keeping, `${JSON.stringify(kept)}\n`);
}

export function keptSandboxes(site: Site): Promise<Kept[]> {
  return readJsonLines(site.keeping, keptSchema);
}

/** Makes the site the user's: without an owner, no later run takes it for abandoned. */
export async function handOver(site: Site): Promise<void> {
  for (const file of [site.owner, site.secrets]) await rm(file, { force: true });
}
