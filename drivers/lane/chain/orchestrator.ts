import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { whyLacking } from '../../config/needs.ts';
import { requireStage } from '../../config/stages.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { readTextIfPresent } from '../../core/json.ts';
import { fixtureFile } from '../../core/own-files.ts';
import { describeIssues, excerpt } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { Created, Platform, Progress, Scenario, TaskResult } from '../../platforms/driver.ts';
import type { RunRecord, Task } from '../../platforms/record.ts';
import { requireSameEvents } from './agreement.ts';
import { decide, type DecisionOptions } from './decisions.ts';
import { readRecord } from './record.ts';
import { chooseTask, iterate, listPending, MAX_ITERATIONS, nameVerb, post, useCapability } from './steps.ts';
import type { Run, Target } from './target.ts';

/** A part of the platform that finds runs without being given their directory. */
export interface Discovery {
  /** Says how it found the run, or throws a `CheckFailure`. */
  discover(run: Run): Promise<string>;
  /** Why it cannot be asked, if so. */
  readonly cannotDiscover?: string;
}

export interface Iteration extends Progress {
  /** The same as `tasks`, in babysitter's words. */
  pending: { effectId: string; kind: string; taskDefRef: string }[];
}

export function toIteration(progress: Progress): Iteration {
  const pending = progress.tasks.map(({ id, kind, file = '' }) => ({
    effectId: id,
    kind: kind === 'approval' ? 'breakpoint' : kind,
    taskDefRef: file,
  }));
  return { ...progress, pending };
}

const resultSchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('ok'), value: z.json() }),
  z.object({ status: z.literal('error'), error: z.object({ name: z.string(), message: z.string() }) }),
]);

export async function placeProcess({ sandbox }: Target, process: string): Promise<string> {
  const file = await fixtureFile('processes', process, '.js');
  const source = await readTextIfPresent(file);
  if (source === undefined) throw new UsageError(`${file}: no such process file.`);
  return sandbox.writeProjectFile(`${path.parse(file).name}.mjs`, source);
}

function keepRun(target: Target, { id, dir = '.', approval }: Created): Run & Created {
  const run = { id, dir: path.resolve(target.project, dir), ...(approval && { approval }), target };
  if (!existsSync(run.dir))
    throw new CheckFailure(
      `The platform should have the run ${excerpt(id)}, but there is no folder ${run.dir}.`,
    );
  target.runs.push(run);
  return run;
}

/** Creates the platform's runs and moves them on. Each call is a check. */
export class Orchestrator implements Discovery {
  /** @internal */
  readonly cannotDiscover?: string;
  readonly #target: Target;

  constructor(target: Target) {
    this.#target = target;
    this.cannotDiscover = whyLacking(target.config, 'discovery');
  }

  /** Gives what the driver started for this test, with no checks around it. */
  platform(): Promise<Platform> {
    return this.#target.platform();
  }

  /**
   * Creates a run. `process` names a stock process, or a module that exports `process`. A driver of your own gets the
   * name as it is.
   * @example const run = await orchestrator.createRun('fan-out', { inputs: { topics: ['cats'] } });
   */
  async createRun(
    process: string,
    { inputs = {}, exportName }: { inputs?: unknown; exportName?: string } = {},
  ): Promise<Run> {
    const target = this.#target;
    const platform = await target.platform();
    const given: Scenario = {
      process,
      ...(exportName && { exportName }),
      inputs,
      entry: () => placeProcess(target, process),
    };
    const scenario = (await platform.prepare?.(given)) ?? given;
    return check(
      target.sandbox.tracer,
      'create.run',
      async () => {
        const created = await platform.create(scenario);
        if (target.runs.some(({ id }) => id === created.id))
          throw new CheckFailure('The platform gave a new run the id of an earlier one.', {
            seen: created.id,
          });
        return keepRun(target, created);
      },
      ({ id }) => ({ note: `created ${path.parse(process).name} as ${id}` }),
    );
  }

  /** Takes up a run that was created in another way, such as by `cli.run`. Give `dir` if it is not in the usual place. */
  async adoptRun(id: string, { dir }: { dir?: string } = {}): Promise<Run> {
    const target = this.#target;
    const platform = await target.platform();
    const adopt = async (): Promise<Run> => {
      const run = keepRun(target, { id, dir: dir ?? platform.locate?.(id) });
      await readRecord(run);
      return run;
    };
    return check(target.sandbox.tracer, 'create.run', adopt, () => ({ note: `adopted ${id}` }));
  }

  /** Gives the run as the platform has stored it now. */
  record(run: Run): Promise<RunRecord> {
    requireStage(this.#target.config, 'journal', 'orchestrator.record');
    return readRecord(run);
  }

  /** Lets the process run on to its next tasks, or to its end. */
  async iterate(run: Run): Promise<Iteration> {
    await this.#requireSteps('orchestrator.iterate');
    return toIteration(await iterate(run));
  }

  /** Gives the tasks that the run waits on, without moving the run. */
  async pending(run: Run): Promise<Task[]> {
    await this.#requireSteps('orchestrator.pending');
    return check(this.#target.sandbox.tracer, 'dispatch.iterate', () => listPending(run));
  }

  /**
   * Gives a pending task a result without any agent, and checks that the platform has recorded it.
   * @example await orchestrator.post(run, task, { status: 'ok', value: { text: 'Hello' } });
   */
  async post(run: Run, task: Task | string, result: TaskResult): Promise<void> {
    const { error } = resultSchema.safeParse(result);
    if (error)
      throw new UsageError(
        `orchestrator.post got no result: ${describeIssues(error)}.`,
        "Write: { status: 'ok', value } or { status: 'error', error: { name, message } }",
      );
    await this.#requireSteps('orchestrator.post');
    await post(
      run,
      typeof task === 'string' ? chooseTask(await this.pending(run), task).id : task.id,
      result,
      { trustsRecord: true },
    );
  }

  /**
   * Iterates, and gives one agent task the result that `answer` makes for it, until no agent task waits.
   * Among several, it takes the one that was asked for first, or with `order: 'newest'` the one asked for last.
   */
  async drive(
    run: Run,
    answer: (task: Task) => TaskResult,
    { order = 'oldest' }: { order?: 'oldest' | 'newest' } = {},
  ): Promise<Iteration> {
    const asked = new Set<string>();
    for (let round = 0; round < MAX_ITERATIONS; round++) {
      const iteration = await this.iterate(run);
      const waiting = new Map(
        iteration.tasks.filter(({ kind }) => kind === 'agent').map((task) => [task.id, task]),
      );
      for (const id of waiting.keys()) asked.add(id);
      const task = [...asked].flatMap((id) => waiting.get(id) ?? []).at(order === 'oldest' ? 0 : -1);
      if (iteration.status !== 'waiting' || !task) return iteration;
      await post(run, task.id, answer(task), { trustsRecord: true });
    }
    return check(this.#target.sandbox.tracer, 'dispatch.iterate', () => {
      throw new CheckFailure(`The run still asks for results after ${MAX_ITERATIONS} iterations.`);
    });
  }

  /** Approves through the platform's command. The default is the first pending approval. */
  approve(run: Run, options: DecisionOptions = {}): Promise<void> {
    return decide(run, 'approve', options);
  }

  /** Rejects through the platform's command, in the same way as `approve`. */
  reject(run: Run, options: DecisionOptions = {}): Promise<void> {
    return decide(run, 'reject', options);
  }

  /** Requires that the platform finds the run by its id alone, and shows the events that its record holds. */
  async discover(run: Run): Promise<string> {
    const shown = await (await useCapability(this.#target, 'discovery')).events(run.id);
    await requireSameEvents(run, await nameVerb(this.#target, 'events'), shown);
    return 'the CLI finds the run by its id';
  }

  async #requireSteps(user: string): Promise<void> {
    requireStage(this.#target.config, 'dispatch', user);
    await useCapability(this.#target, 'steps', user);
  }
}
