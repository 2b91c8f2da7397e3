// A platform that runs in the test's own process. It runs the rendered source as real JavaScript, so it shares nothing
// with the model.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { compileFunction } from 'node:vm';
import { CheckFailure } from '../../core/errors.ts';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import { babysitterPrograms } from '../../platforms/babysitter/programs.ts';
import type { Platform, TaskResult } from '../../platforms/driver.ts';
import { CONSTRUCTS } from '../../platforms/program.ts';
import type { RecordedTask, RunRecord } from '../../platforms/record.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import type { Subject } from '../subject.ts';

interface Stored extends RunRecord {
  source: string;
  unattended?: boolean;
  tasks: RecordedTask[];
  answers: { id: string; result: TaskResult }[];
}

export interface Defects {
  /** Changes what an iteration stores. */
  afterIteration?: (run: Stored) => unknown;
  /** Commands on one run do not wait for each other. */
  hasNoLock?: boolean;
}

type Branch = () => Promise<unknown>;

async function replay(run: Stored) {
  const waiting: ((result: TaskResult) => void)[] = [];
  const ask = (kind: string, prompt: string) =>
    new Promise((resolve, reject) => {
      run.tasks[waiting.length] ??= { id: String(waiting.length), kind, prompt, status: 'requested' };
      waiting.push((result) =>
        result.status === 'ok' ? resolve(result.value) : reject(Object.assign(new Error(), result.error)),
      );
    });
  const all = async (branches: Branch[]) => {
    const started = branches.map((branch) => branch());
    await Promise.allSettled(started);
    return Promise.all(started);
  };
  const ctx = {
    task: (_: unknown, { prompt }: { prompt: string }) => ask('agent', prompt),
    breakpoint: ({ question }: { question: string }) =>
      run.unattended ? { approved: true } : ask('approval', question),
    log: () => null,
    nothing: () => undefined,
    parallel: {
      all,
      map: (items: string[], work: (item: string) => Promise<unknown>) =>
        all(items.map((item) => () => work(item))),
    },
  };
  const body = compileFunction(`${run.source.replace('export ', '')} return process({}, ctx);`, ['ctx']);
  run.state = 'waiting';
  (body(ctx) as Promise<unknown>).then(
    (output) => Object.assign(run, { state: 'completed', output }),
    (error: unknown) => Object.assign(run, { state: 'failed', failure: (error as Error).message }),
  );
  for (const { id, result } of run.answers) {
    await new Promise(setImmediate);
    waiting[Number(id)]?.(result);
  }
  await new Promise(setImmediate);
}

function open(project: string, { afterIteration, hasNoLock }: Defects): Platform {
  const file = path.join(project, 'run.json');
  const read = () => JSON.parse(readFileSync(file, 'utf8')) as Stored;
  let last: Promise<unknown> = Promise.resolve();
  const change = (work: (run: Stored) => unknown) => {
    const done = (hasNoLock ? Promise.resolve() : last).then(async () => {
      const run = read();
      await work(run);
      writeFileSync(file, JSON.stringify(run));
      return run;
    });
    last = done.catch(() => undefined);
    return done;
  };
  const post = (id: string, result: TaskResult) =>
    change(({ tasks, answers }) => {
      const task = tasks.find((one) => one.id === id && one.status === 'requested');
      if (!task) throw new CheckFailure('The task is not open.');
      answers.push({ id, result });
      if (result.status === 'ok') Object.assign(task, { status: 'resolved', value: result.value });
      else Object.assign(task, { status: 'error', error: result.error.message });
    });
  const listOpen = ({ tasks }: Stored) => tasks.filter(({ status }) => status === 'requested');
  return {
    async create({ entry, inputs, unattended }) {
      const source = readFileSync(await entry(), 'utf8');
      if (existsSync(file)) throw new CheckFailure('The run exists.');
      writeFileSync(
        file,
        JSON.stringify({ state: 'created', source, inputs, unattended, tasks: [], answers: [] }),
      );
      return { id: 'run' };
    },
    record: read,
    steps: {
      async iterate() {
        const run = await change(async (stored) => {
          if (stored.state === 'created' || stored.state === 'waiting') await replay(stored);
          afterIteration?.(stored);
        });
        return { status: run.state as 'waiting', tasks: listOpen(run) };
      },
      pending: () => listOpen(read()),
      post: (_, id, result) => post(id, result),
    },
    approvals: {
      approve: (_, id) => post(id, { status: 'ok', value: { approved: true } }),
      reject: (_, id) => post(id, { status: 'ok', value: { approved: false } }),
    },
  };
}

export async function smallSubject(defects: Defects = {}): Promise<Subject> {
  const { tempRoot } = await testSandbox();
  return {
    constructs: CONSTRUCTS,
    render: (program) => babysitterPrograms.render(program),
    commandMs: 60_000,
    recoveryMs: 0,
    createSandbox: () => Sandbox.create(tempRoot),
    start: ({ project }) => ({
      platform: () => Promise.resolve(open(project, defects)),
      [Symbol.asyncDispose]: () => Promise.resolve(),
    }),
  };
}
