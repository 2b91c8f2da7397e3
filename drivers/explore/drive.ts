// Drives one run through the platform's interface, a command at a time, as a user would.
import path from 'node:path';
import { CheckFailure, toProblem } from '../core/errors.ts';
import { pollUntilItHolds } from '../core/poll.ts';
import { mapStrings } from '../core/text.ts';
import type { Platform, RunLocation, TaskResult } from '../platforms/driver.ts';
import type { RunRecord, Task } from '../platforms/record.ts';
import type { Case, Disturbance, Rival, Verb } from './case.ts';
import { ageDisk } from './disk.ts';
import { judgeRun, keyRequests, maskText, type Acknowledged, type Violation } from './judge.ts';
import { predict, type Prediction } from './model.ts';
import type { Subject } from './subject.ts';
import type { Orders, WatchedSandbox } from './watched-sandbox.ts';

export const PROCESS_FILE = 'process.mjs';
const RUN_ID = 'run';
const RIVAL_ANSWER = 'the answer of a second caller';

/** All that a caller knows between two commands. It is plain data, so that a case can go on from a copy. */
export interface RunState extends Acknowledged {
  /** The number of commands so far. */
  step: number;
  run?: RunLocation;
  open: Task[];
  iterationsDue: number;
}

export class Broken extends Error {
  readonly violation: Violation;

  constructor(violation: Violation) {
    super(violation.what);
    this.violation = violation;
  }
}

interface Action {
  verb: Verb;
  /** Throws a `CheckFailure` unless the platform acknowledges it. Gives what then changes in the state. */
  perform(): Promise<() => void>;
  /** For a command that was cut off and is then refused: gives that change, if the first try had taken effect. */
  recover?(): Promise<(() => void) | undefined>;
}

export function startState(): RunState {
  return { step: 0, inputs: [], requests: [], answers: [], open: [], iterationsDue: 0 };
}

/** Gives nothing for a command that failed. */
async function attempt(action: Action): Promise<(() => void) | undefined> {
  try {
    return await action.perform();
  } catch (error) {
    if (error instanceof CheckFailure) return undefined;
    throw error;
  }
}

export class Drive {
  readonly state: RunState;
  readonly #subject: Subject;
  readonly #sandbox: WatchedSandbox;
  readonly #platform: Platform;
  readonly #case: Case;
  #prediction: Prediction;

  constructor(subject: Subject, sandbox: WatchedSandbox, platform: Platform, one: Case, state: RunState) {
    [this.#subject, this.#sandbox, this.#platform, this.#case] = [subject, sandbox, platform, one];
    this.state = structuredClone(state);
    this.#prediction = predict(one);
  }

  /** The verb of the next command. There is none once the run has ended. */
  get next(): Verb | undefined {
    const { run, iterationsDue, ending } = this.state;
    return !run ? 'create' : iterationsDue > 0 ? 'iterate' : ending ? undefined : 'post';
  }

  /** The commands that could run at the same time as the next one. */
  get rivals(): Rival[] {
    const { next, state } = this;
    if (next === 'create') return this.#subject.constructs.includes('named-run') ? ['create'] : [];
    const [task, another] = this.#chooseTasks();
    if (next === 'iterate') return ['iterate', ...(task ? (['next-answer'] as const) : [])];
    const isPlain = task && JSON.stringify(this.#findAnswer(task)).includes('"answer to ');
    return [
      ...(isPlain ? (['other-answer'] as const) : []),
      ...(state.ending ? [] : (['iterate'] as const)),
      ...(another ? (['next-answer'] as const) : []),
    ];
  }

  /** Runs the next command, which must succeed. */
  async step(orders: Orders = {}): Promise<void> {
    const action = this.#chooseAction();
    await this.#conclude(action, () => this.#sandbox.under(orders, () => action.perform()));
  }

  /** Runs the next command with a crash in it. Gives a way to run it again, unless it succeeded all the same. */
  async crash({ crash, point, afterMs }: Disturbance): Promise<(() => Promise<void>) | undefined> {
    const action = this.#chooseAction();
    const orders = point
      ? { probe: `${crash ?? ''} ${point.action} ${point.nth}` }
      : { killAfterMs: afterMs };
    const apply = await this.#sandbox.under(orders, () => attempt(action));
    if (apply) return this.#conclude(action, () => Promise.resolve(apply)).then(() => undefined);
    const wait = { reason: 'the platform to recover', timeoutMs: this.#subject.recoveryMs, intervalMs: 2000 };
    return () =>
      this.#conclude(action, async () => {
        const done = (await attempt(action)) ?? (await action.recover?.());
        if (done) return done;
        ageDisk(this.#sandbox.root);
        return pollUntilItHolds(wait, () => action.perform());
      });
  }

  /** Runs the next command and a rival at once. One that is refused must have had no effect, and may be run again. */
  async race({ rival, point }: Disturbance): Promise<void> {
    const first = this.#chooseAction();
    const [task, another] = this.#chooseTasks();
    const answered = rival === 'next-answer' && first.verb === 'post' ? another : task;
    const second =
      rival === 'create'
        ? this.#create({ caller: 'second' })
        : rival === 'iterate' || !answered
          ? this.#iterate()
          : this.#post(answered, rival === 'other-answer');
    const [pause, follow] = point ? [`pause ${point.action} ${point.nth}`, 'follow'] : [];
    const ended = await Promise.allSettled([
      this.#sandbox.under({ probe: pause, together: true }, () => attempt(first)),
      this.#sandbox.under({ probe: follow }, () => attempt(second)),
    ]);
    const changes = ended.map((one) => {
      if (one.status === 'rejected') throw one.reason;
      return one.value;
    });
    if (!changes.some(Boolean)) return this.step();
    // An iteration's reply may be older than the answer beside it.
    for (const apply of second.verb === 'iterate' ? changes.toReversed() : changes) apply?.();
    if (first.verb !== second.verb) this.state.iterationsDue = this.state.ending ? 0 : 1;
    await this.#conclude(first, () => Promise.resolve(() => undefined));
  }

  async #conclude({ verb }: Action, perform: () => Promise<() => void>): Promise<void> {
    try {
      (await perform())();
    } catch (error) {
      if (!(error instanceof CheckFailure)) throw error;
      const { message, seen } = error.problem;
      const complaint = maskText(message.replace(/^[^"]*: "(.*)"\.$/s, '$1').replace(/\.$/, ''));
      const what = `the run cannot be driven on: ${complaint.replaceAll('\\"', '"')}`;
      const expected = `that ${this.#platform.verbs?.[verb as 'post'] ?? verb} succeeds`;
      throw new Broken({
        invariant: 'progress',
        what,
        expected,
        seen: [message, seen].filter(Boolean).join('\n'),
      });
    }
    this.state.step++;
    const violation = judgeRun(this.#prediction, this.state, await this.#read());
    if (violation) throw new Broken(violation);
  }

  async #read(run = this.#run): Promise<RunRecord> {
    try {
      return await this.#platform.record(run);
    } catch (error) {
      if (!(error instanceof CheckFailure)) throw error;
      return { state: 'created', faults: [toProblem(error).message] };
    }
  }

  get #run(): RunLocation {
    if (!this.state.run) throw new Error('There is no run yet.');
    return this.state.run;
  }

  get #steps(): NonNullable<Platform['steps']> {
    if (!this.#platform.steps) throw new Error('The platform has no steps.');
    return this.#platform.steps;
  }

  /** The open requests, beginning with the one whose turn it is. */
  #chooseTasks(): Task[] {
    const { open, answers } = this.state;
    const index = (this.#case.order?.[answers.length] ?? 0) % (open.length || 1);
    return [...open.slice(index), ...open.slice(0, index)];
  }

  #findAnswer({ id }: Task): TaskResult | undefined {
    return this.#prediction.requests.get(keyRequests(this.state.requests).get(id) ?? '')?.answer;
  }

  #chooseAction(): Action {
    if (this.next === 'create') return this.#create({});
    if (this.next === 'iterate') return this.#iterate();
    const [task] = this.#chooseTasks();
    if (task) return this.#post(task);
    const what = 'the run waits, but shows no request that could be answered';
    throw new Broken({
      invariant: 'progress',
      what,
      expected: 'a new request, or an ending',
      seen: 'neither',
    });
  }

  #create(inputs: object): Action {
    const [platform, sandbox, state] = [this.#platform, this.#sandbox, this.state];
    const id = this.#subject.constructs.includes('named-run') ? RUN_ID : undefined;
    const adopt = (run: RunLocation) => (): void => {
      Object.assign(state, { run, iterationsDue: this.#case.repeat ? 2 : 1 });
      state.inputs.push(inputs);
    };
    return {
      verb: 'create',
      perform: async () => {
        const entry = (): Promise<string> => Promise.resolve(path.resolve(sandbox.project, PROCESS_FILE));
        const scenario = { process: PROCESS_FILE, inputs, entry, id, unattended: this.#case.unattended };
        const created = await platform.create((await platform.prepare?.(scenario)) ?? scenario);
        return adopt({ id: created.id, dir: path.resolve(sandbox.project, created.dir ?? '.') });
      },
      recover: async () => {
        const run = id && { id, dir: path.resolve(sandbox.project, platform.locate?.(id) ?? '.') };
        return run && !(await this.#read(run)).faults?.length ? adopt(run) : undefined;
      },
    };
  }

  #iterate(): Action {
    const { state } = this;
    return {
      verb: 'iterate',
      perform: async () => {
        const { status, tasks } = await this.#steps.iterate(this.#run);
        return () => {
          const isNew = (among: { id: string }[]) => (task: Task) => !among.some(({ id }) => id === task.id);
          state.requests.push(...tasks.filter(isNew(state.requests)));
          // Oldest first, whatever the order of the reply.
          state.open = state.requests.filter((task) => !isNew(tasks)(task)).filter(isNew(state.answers));
          state.iterationsDue = Math.max(0, state.iterationsDue - 1);
          if (status !== 'waiting') state.ending = status;
        };
      },
    };
  }

  #post(task: Task, isRival = false): Action {
    const { state } = this;
    const planned = this.#findAnswer(task);
    if (!planned) throw new Error('The judge let an unknown request pass.');
    const answer: TaskResult = isRival ? { status: 'ok', value: RIVAL_ANSWER } : planned;
    const apply = (): void => {
      state.answers.push({ id: task.id, answer });
      state.open = state.open.filter(({ id }) => id !== task.id);
      state.iterationsDue = this.#case.batch && state.open.length > 0 ? 0 : this.#case.repeat ? 2 : 1;
      if (!isRival || planned.status !== 'ok') return;
      const ending = mapStrings(this.#prediction.ending, (text) =>
        text === planned.value ? RIVAL_ANSWER : text,
      );
      this.#prediction = { ...this.#prediction, ending };
    };
    return {
      verb: 'post',
      perform: async () => {
        const { approvals } = this.#platform;
        if (task.kind !== 'approval') await this.#steps.post(this.#run, task.id, answer);
        else if (answer.status === 'ok' && answer.value) await approvals?.approve(this.#run, task.id);
        else await approvals?.reject?.(this.#run, task.id);
        return apply;
      },
      recover: async () => {
        const recorded = (await this.#read()).tasks?.find(({ id }) => id === task.id);
        return recorded && recorded.status !== 'requested' ? apply : undefined;
      },
    };
  }
}
