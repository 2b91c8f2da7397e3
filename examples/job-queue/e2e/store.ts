// Reads jobq's file itself, so that the platform's commands are held against something that they do not print.
import { readFile, writeFile } from 'node:fs/promises';
import type { RecordedTask, RunRecord } from 'platform-e2e/config';

export interface Line {
  job: string;
  task?: string;
  prompt?: string;
  answer?: unknown;
  error?: string;
  done?: unknown[];
}

async function readLines(file: string): Promise<Line[]> {
  return (await readFile(file, 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Line);
}

export async function readJob(file: string, id: string): Promise<RunRecord> {
  const lines = (await readLines(file)).filter(({ job }) => job === id);
  if (lines.length === 0) throw new Error(`${file} has no job ${id}.`);
  const tasks = lines.flatMap(({ task, prompt }): RecordedTask[] => {
    if (!task || !prompt) return [];
    const reply = lines.find((line) => line.task === task && !line.prompt);
    const status = !reply ? 'requested' : reply.error ? 'error' : 'resolved';
    return [{ id: task, kind: 'agent', prompt, status, value: reply?.answer, error: reply?.error }];
  });
  const has = (wanted: string): boolean => tasks.some(({ status }) => status === wanted);
  const output = lines.find(({ done }) => done)?.done;
  if (output) return { state: has('error') ? 'failed' : 'completed', tasks, output };
  return { state: has('requested') ? 'waiting' : 'created', tasks };
}

export async function removeEnding(file: string, id: string): Promise<void> {
  const kept = (await readLines(file)).filter(({ job, done }) => job !== id || !done);
  await writeFile(file, kept.map((line) => `${JSON.stringify(line)}\n`).join(''));
}
