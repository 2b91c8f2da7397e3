#!/usr/bin/env node
import { readdirSync, readFileSync, watch } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { append, readLog, stateOf, todo } from '@toy/loom';

const [port = '--help', jobs = '.loom'] = process.argv.slice(2);

/** @type {import('node:http').RequestListener} */
function serve({ url = '', method }, response) {
  const [, route, job = ''] = url.split('/');
  const dir = path.join(jobs, job);
  if (route === 'jobs.json') return void response.end(JSON.stringify(readdirSync(jobs)));
  if (route !== 'feed') {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    return void response.end(readFileSync(new URL('page.html', import.meta.url)));
  }
  if (!readdirSync(jobs).includes(job)) return void response.writeHead(404).end();
  const review = () => todo(readLog(dir)).find(({ who }) => who === 'person');
  if (method === 'POST') {
    const ask = review()?.ask;
    if (ask) append(dir, 'answered', { ask, answer: { approved: true } });
    return void response.end();
  }
  const push = () => {
    const log = readLog(dir);
    response.write(
      `data: ${JSON.stringify({ job, state: stateOf(log), log, review: Boolean(review()) })}\n\n`,
    );
  };
  const watcher = watch(dir, push);
  response.on('close', () => watcher.close()).setHeader('content-type', 'text/event-stream');
  push();
}

if (port === '--version') console.log('1.0.0');
else if (port === '--help') console.log('Usage: loom-board PORT JOBS_DIR');
else createServer(serve).listen(Number(port), '127.0.0.1');
