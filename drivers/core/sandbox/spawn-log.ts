import { appendFileSync } from 'node:fs';
import { z } from 'zod';
import { readJsonLines } from '../json.ts';

const spawnSchema = z.object({
  /** The root of the sandbox that started it. */
  owner: z.string(),
  pid: z.number(),
  /** The process began between these two times, on the clock of `Os.now`. */
  from: z.number(),
  to: z.number(),
  /** From this time on the pid is free for a stranger, so it proves nothing about later processes. */
  releasedAt: z.number().optional(),
});

export type Spawn = z.infer<typeof spawnSchema>;

/** On disk, so that whoever outlives the spawning process can still clean up after it. */
export function noteSpawn(spawnLog: string, spawn: Spawn): void {
  appendFileSync(spawnLog, `${JSON.stringify(spawn)}\n`);
}

/** The latest word on each spawn. */
export async function readSpawns(spawnLog: string): Promise<Spawn[]> {
  const lines = await readJsonLines(spawnLog, spawnSchema);
  return [...new Map(lines.map((spawn) => [`${spawn.pid}@${spawn.from}`, spawn])).values()];
}
