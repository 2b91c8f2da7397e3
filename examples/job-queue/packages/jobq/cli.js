#!/usr/bin/env node
// A job is a list of prompts, and each prompt becomes a task. All jobs share one file under HOME.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { ask } from './worker.js';

/** @typedef {{ job: string, prompts?: string[], task?: string, prompt?: string, answer?: unknown, error?: string, done?: unknown[] }} Line */

const file = path.join(homedir(), '.jobq', 'jobs.jsonl');
/** @type {(text: string) => Line} */
const parseLine = JSON.parse;
const lines = existsSync(file)
  ? readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => parseLine(line))
  : [];

/** @param {Line} line */
function append(line) {
  mkdirSync(path.dirname(file), { recursive: true });
  appendFileSync(file, `${JSON.stringify(line)}\n`);
  lines.push(line);
}

/** The tasks of a job, each with what has been said of it. @param {string} job */
function listTasks(job) {
  const asked = lines.filter((line) => line.job === job && line.prompt !== undefined);
  return asked.map((line) => ({ ...line, ...lines.findLast(({ task }) => task === line.task) }));
}

/** @param {string} job */
const listOpen = (job) => listTasks(job).filter((task) => !('answer' in task || 'error' in task));

/** @param {string} task @param {Pick<Line, 'answer' | 'error'>} result */
const settle = (task, result) => append({ job: task.split('.')[0] ?? '', task, ...result });

/** @param {string} job */
function tick(job) {
  const { prompts = [] } = lines.find((line) => line.job === job) ?? {};
  if (listTasks(job).length === 0)
    prompts.forEach((prompt, index) => append({ job, task: `${job}.${String(index + 1)}`, prompt }));
  if (listOpen(job).length > 0) return 'waiting';
  const tasks = listTasks(job);
  if (!lines.some((line) => line.job === job && line.done))
    append({ job, done: tasks.map(({ answer }) => answer) });
  return tasks.some(({ error }) => error) ? 'failed' : 'completed';
}

const [verb, id = '', ...rest] = process.argv.slice(2);
if (verb === 'add') {
  const job = randomUUID().slice(0, 8);
  append({ job, prompts: [id, ...rest] });
  console.log(job);
} else if (verb === 'tick') console.log(tick(id));
else if (verb === 'open') console.log(JSON.stringify(listOpen(id)));
else if (verb === 'answer') settle(id, { answer: JSON.parse(rest.join()) });
else if (verb === 'fail') settle(id, { error: rest.join() });
else if (verb === 'work')
  settle(id, await ask(rest.join(), lines.find(({ task }) => task === id)?.prompt ?? ''));
else
  console.log(
    'jobq add PROMPT... | tick JOB | open JOB | work TASK AGENT | answer TASK JSON | fail TASK WHY',
  );
