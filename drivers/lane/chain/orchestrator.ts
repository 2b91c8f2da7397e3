import { findByCli, type Discovery } from './discovery.ts';
import { whyNoDiscovery } from '../applicable.ts';
import { requireStage } from '../../config/stages.ts';
import type { Target } from './cli.ts';
import { createRun, type CreateOptions } from './create.ts';
import type { Run } from './run.ts';
import { iterate, pendingEffect, post, type Iteration } from './effects.ts';

/** The installed orchestrator, as a test uses it. */
export class Orchestrator implements Discovery {
  /** @internal */
  readonly cannotDiscover?: string;
  readonly #target: Target;

  constructor(target: Target) {
    this.#target = target;
    this.cannotDiscover = whyNoDiscovery(target.config);
  }

  /** `process` is the name of a shipped process, or the path of a module that exports `process`. The config's own commands get it as it is. */
  createRun(process: string, options?: CreateOptions): Promise<Run> {
    return createRun(this.#target, process, options);
  }

  /** Lets the process run on to its next effects, or to its end. */
  iterate(run: Run): Promise<Iteration> {
    requireStage(this.#target.config, 'dispatch', 'orchestrator.iterate');
    return iterate(run);
  }

  /** Approves, through the CLI, the breakpoint that the run waits on. */
  async approve(run: Run): Promise<void> {
    requireStage(this.#target.config, 'dispatch', 'orchestrator.approve');
    await post(run, await pendingEffect(run, 'breakpoint'), { status: 'ok', value: { approved: true } });
  }

  discover(run: Run): Promise<string> {
    return findByCli(this.#target, run);
  }
}
