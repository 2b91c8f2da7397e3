import type { TurnReport } from '../../agents/acp/prompt.ts';
import { protocolWarnings } from '../../agents/harnesses/classify.ts';
import type { Receipt } from '../../agents/mock/control.ts';
import { CheckFailure } from '../../core/errors.ts';
import { inTime, within } from '../../core/poll.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import { duration, excerpt } from '../../core/text.ts';
import { check, type Attach, type CheckResult } from '../../core/tracer.ts';
import type { TaskResult } from '../../platforms/driver.ts';
import { readAnswer, type Task } from '../../platforms/record.ts';
import { openAgentLink, type AgentLink } from './agent-link.ts';
import { contradiction } from './contradiction.ts';
import { launchAgent, type Launch } from './launch-agent.ts';
import { readRecord } from './record.ts';
import { post, settle } from './steps.ts';
import type { Run } from './target.ts';

const NOT_EXERCISED =
  'The framework ran the agent itself. To test how the platform runs it, set dispatch.via, or give the driver steps.dispatch.';

export interface TurnOptions {
  /** What the mock agent plays: the name of a shipped transcript, or a path. A real harness follows the prompt. */
  transcript?: string;
}

interface TurnParts {
  run: Run;
  task: Task & { prompt: string };
  link: AgentLink;
  launch: Launch;
  stopping: AbortController;
  onFinish: () => void;
}

function toResult(report: TurnReport): TaskResult {
  return report.ok
    ? { status: 'ok', value: { text: report.text } }
    : { status: 'error', error: { name: 'AgentError', message: report.reason } };
}

/** One agent session for one task. The agent waits at each gate until it is released, killed or told to finish. */
export class Turn implements AsyncDisposable {
  readonly #parts: TurnParts;

  private constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  /** @internal */
  static async start(
    run: Run,
    given: Task,
    options: TurnOptions | undefined,
    onFinish: () => void,
  ): Promise<Turn> {
    const { id, prompt, file } = given;
    if (prompt === undefined)
      return check(run.target.sandbox.tracer, 'dispatch.agent', () => {
        throw new CheckFailure(
          `The task ${id} is for an agent, but has no prompt${file ? ` in ${file}` : ''}.`,
        );
      });
    const [task, stopping] = [{ ...given, prompt }, new AbortController()];
    const link = await openAgentLink(run.target, options?.transcript);
    const launch = await launchAgent(run, task, link, stopping.signal);
    return new Turn({ run, task, link, launch, stopping, onFinish });
  }

  /** The task that the agent works on. */
  get task(): Task {
    return this.#parts.task;
  }

  /** What the agent has reported to the test so far. */
  get receipts(): readonly Receipt[] {
    return this.#parts.link.controller.receipts;
  }

  /** Waits until the agent stands at a gate. */
  async reached(gate: string): Promise<void> {
    await this.#await(`reached the gate "${gate}"`, this.#parts.link.controller.reached(gate));
  }

  /** Waits for the agent's first receipt of this type. The agent stays at its gate meanwhile. */
  received<Type extends Receipt['type']>(type: Type): Promise<Extract<Receipt, { type: Type }>> {
    return this.#await(`gave a "${type}" receipt`, this.#parts.link.controller.received(type));
  }

  /** Lets the agent go on from the gate where it stands. */
  release(): void {
    this.#parts.link.controller.release();
  }

  /** Kills the agent with SIGKILL at the gate where it stands. */
  kill(): void {
    this.#parts.link.controller.kill();
  }

  /** Lets the turn run to its end, and has its outcome recorded: the agent's text, or an error. */
  async finish(): Promise<TurnReport> {
    const { run, task, link, launch, onFinish } = this.#parts;
    link.controller.openGates();
    const { tracer } = run.target.sandbox;
    const report = await check(
      tracer,
      'dispatch.agent',
      (attach) => this.#judge(attach),
      (told) => this.#describe(told),
    );
    await ((await launch.ended) ? post(run, task.id, toResult(report)) : settle(run, task.id));
    onFinish();
    return report;
  }

  #await<T>(what: string, event: Promise<T>): Promise<T> {
    const { sandbox, config } = this.#parts.run.target;
    return check(sandbox.tracer, 'dispatch.agent', async () => {
      const wait = { reason: `word that the agent ${what}`, timeoutMs: config.timeouts.agentTurnMs };
      const ended = Promise.allSettled([this.#parts.launch.ended]).then(() => undefined);
      const first = await within(wait, Promise.race([event.then((value) => ({ value })), ended]));
      if (first) return first.value;
      // Where the platform ran no command, its own error is the only cause that there is.
      if (!this.#parts.launch.command) await this.#parts.launch.ended;
      throw this.#fail(`The turn ended before the agent ${what}.`);
    });
  }

  #fail(message: string): CheckFailure {
    const { link, launch } = this.#parts;
    return (
      link.harnessFailure() ??
      (launch.command ? commandFailure(message, launch.command) : new CheckFailure(message))
    );
  }

  /** Whether the launch ends in time. */
  #ends(timeoutMs: number): Promise<boolean> {
    return inTime(
      within({ reason: 'the turn to end', timeoutMs }, Promise.allSettled([this.#parts.launch.ended])),
    );
  }

  async #stop(): Promise<void> {
    this.#parts.stopping.abort();
    await this.#ends(this.#parts.run.target.config.timeouts.stopMs);
  }

  async #judge(attach: Attach): Promise<TurnReport> {
    const { task, link, launch } = this.#parts;
    const ended = await this.#ends(launch.limitMs);
    await attach('agent receipts', this.receipts.map((receipt) => JSON.stringify(receipt)).join('\n'));
    await this.#stop();
    if (!ended || link.harnessFailure())
      throw this.#fail(
        `The agent's turn through ${launch.by} did not end within ${duration(launch.limitMs)}.`,
      );
    const report = (await launch.ended) ?? (await this.#readReport());
    if (!report.ok) await attach('why the turn failed', [report.reason, report.details].join('\n'));
    const problem = contradiction(launch.by, task.prompt, this.receipts, report);
    if (problem)
      throw new CheckFailure(problem.message, { ...problem, command: launch.command?.commandLine });
    return report;
  }

  /** For a platform whose worker reports to its own store. */
  async #readReport(): Promise<TurnReport> {
    const { run, task, launch } = this.#parts;
    const stored = (await readRecord(run)).tasks?.find(({ id }) => id === task.id);
    if (!stored || stored.status === 'requested')
      throw this.#fail(
        `The dispatch through ${launch.by} has ended, but the record holds no result for ${task.id}.`,
      );
    return stored.status === 'resolved'
      ? { ok: true, text: readAnswer(stored) ?? '' }
      : { ok: false, reason: stored.error ?? `the task ended as ${stored.status}` };
  }

  #describe(report: TurnReport): Pick<CheckResult, 'note' | 'facts' | 'warnings'> {
    const { via } = this.#parts.launch;
    const { harness } = this.#parts.run.target.config.agent;
    const said = report.ok
      ? `${harness?.title ?? 'the agent'} said ${excerpt(report.text, 40)}`
      : 'the failed turn was reported';
    return {
      note: `via ${via}: ${said}`,
      facts: { via, agent: harness?.id ?? 'mock' },
      warnings: [
        ...(via === 'acp' ? [NOT_EXERCISED] : []),
        ...protocolWarnings(this.receipts, harness?.title),
      ],
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stop();
    await this.#parts.link[Symbol.asyncDispose]();
  }
}
