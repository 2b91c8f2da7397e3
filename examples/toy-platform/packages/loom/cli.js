#!/usr/bin/env node
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { flows } from './flows.js';
import { append, parse, readLog, stateOf, todo } from './log.js';

const USAGE =
  'Usage: loom begin FLOW FILE | step JOB | todo JOB | answer JOB ASK FILE | give-up JOB ASK | log JOB';

/** @param {string} job */
const dirOf = (job) => path.join('.loom', job);

/** @param {string} file */
const readJson = (file) => /** @type {object} */ (parse(readFileSync(file, 'utf8')));

/** @param {string} dir */
function step(dir) {
  const log = readLog(dir);
  if (stateOf(log) !== 'idle') return;
  const { flow = '', inputs = {} } = log[0] ?? {};
  const answers = log
    .filter(({ what }) => what === 'asked')
    .map(({ ask }) => log.find((line) => line.ask === ask && line.answer)?.answer ?? {});
  const next = flows[flow]?.(inputs, answers);
  if (log.some(({ what }) => what === 'gave-up')) append(dir, 'broken', {});
  else if (!next) append(dir, 'broken', { text: `there is no flow "${flow}"` });
  else if ('result' in next) append(dir, 'done', next);
  else for (const question of next.ask) append(dir, 'asked', { ask: randomUUID(), ...question });
}

/** @type {Record<string, ((...args: string[]) => unknown) | undefined>} */
const verbs = {
  '--version': () => '1.0.0',
  '--help': () => USAGE,
  begin(flow, file) {
    const job = `job-${randomUUID().slice(0, 8)}`;
    append(dirOf(job), 'begun', { flow, inputs: readJson(file) });
    return job;
  },
  step(job) {
    step(dirOf(job));
    return stateOf(readLog(dirOf(job)));
  },
  todo: (job) => JSON.stringify(todo(readLog(dirOf(job)))),
  answer: (job, ask, file) => append(dirOf(job), 'answered', { ask, answer: readJson(file) }),
  'give-up': (job, ask) => append(dirOf(job), 'gave-up', { ask }),
  log: (job) => JSON.stringify(readLog(dirOf(job))),
};

const [verb = '', ...args] = process.argv.slice(2);
const run = verbs[verb];
if (run) console.log(run(...args) ?? 'ok');
else {
  console.error(USAGE);
  process.exitCode = 2;
}
