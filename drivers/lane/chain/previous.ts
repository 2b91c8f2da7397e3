import { runAll, UsageError } from '../../core/errors.ts';
import { strayFiles } from '../../core/sandbox/sandbox.ts';
import { literalGlob } from '../../core/text.ts';
import type { Tracer } from '../../core/tracer.ts';
import type { Installation } from '../../install/installation.ts';
import type { Cli } from '../../platforms/cli.ts';
import type { RunRecord } from '../../platforms/record.ts';
import { IN_OLD_VERSION } from '../failures.ts';
import { Agent } from './agent.ts';
import { Orchestrator } from './orchestrator.ts';
import { readRecord } from './record.ts';
import { Target, type Run } from './target.ts';

/** A check that holds in the old version is no evidence for the new one, and one that fails must say whose it is. */
function traceOldVersion(tracer: Tracer): Tracer {
  return {
    ...tracer,
    step: (title, body) => tracer.step(IN_OLD_VERSION + title, body),
    record({ problem, ...result }) {
      if (problem)
        tracer.record({ ...result, problem: { ...problem, message: IN_OLD_VERSION + problem.message } });
    },
  };
}

/**
 * The version that the lane upgrades from. It works in the same project and HOME as the new one.
 * @example const run = await previous.handOver(await previous.orchestrator.createRun('one-task'));
 */
export class PreviousVersion implements AsyncDisposable {
  /** Runs the old version's bins. */
  readonly cli: Cli;
  /** Creates and drives runs with the old version. */
  readonly orchestrator: Orchestrator;
  /** Runs the lane's agent for the tasks of those runs. */
  readonly agent: Agent;
  readonly #old: Target;
  readonly #next: Target;
  readonly #records = new Map<Run, RunRecord>();

  /** @internal */
  constructor(next: Target, installation: Installation) {
    const sandbox = next.sandbox.withPrefix(installation.prefix, traceOldVersion(next.sandbox.tracer));
    const old = new Target({ config: next.config, installation, sandbox });
    [this.#old, this.#next] = [old, next];
    [this.cli, this.orchestrator, this.agent] = [old.cli, new Orchestrator(old), new Agent(old)];
  }

  /** Stops all that the old version has started, and gives one of its runs as a run of the new version. */
  async handOver(run: Run): Promise<Run> {
    if (run.target !== this.#old)
      throw new UsageError('previous.handOver takes a run that previous.orchestrator created or adopted.');
    // All at once, since the new version may touch every run as soon as it starts.
    for (const one of this.#old.runs)
      if (!this.#records.has(one)) this.#records.set(one, await readRecord(one));
    const inherited = this.#records.get(run);
    await this[Symbol.asyncDispose]();
    // The layout describes the new version, which is not to blame for what the old one wrote elsewhere.
    this.#old.sandbox.allow(...(await strayFiles(this.#old.sandbox)).map(literalGlob));
    return Object.assign(await new Orchestrator(this.#next).adoptRun(run.id, run), { inherited });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return runAll(...[this.agent, this.#old].map((running) => () => running[Symbol.asyncDispose]()));
  }
}
