import type { AcpClient, ClientOptions } from '../../agents/acp/client.ts';
import { installedCommand } from '../../install/installation.ts';
import type { Target } from './target.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { attachOutcome, stepTitle } from '../../core/sandbox/command.ts';

/** For a platform that is itself an ACP agent: the test is the client. */
export class AcpClients implements AsyncDisposable {
  readonly #target: Target;
  readonly #stops: (() => Promise<void>)[] = [];

  constructor(target: Target) {
    this.#target = target;
  }

  /** Starts an installed bin, and initializes the connection. It is stopped when the test ends. */
  async connect(
    command: Argv,
    options: Pick<ClientOptions, 'capabilities' | 'permissions'> = {},
  ): Promise<AcpClient> {
    const { sandbox, installation, config } = this.#target;
    const [{ AcpClient }, argv] = await Promise.all([
      import('../../agents/acp/client.ts'),
      installedCommand(installation, command),
    ]);
    const frames: string[] = [];
    const child = sandbox.spawn(argv, { piped: true });
    const client = new AcpClient(child, sandbox, {
      ...options,
      timeoutMs: config.timeouts.agentTurnMs,
      stopMs: config.timeouts.stopMs,
      onFrame: (frame, from) => frames.push(`${from.padEnd(6)} ${JSON.stringify(frame)}`),
    });
    this.#stops.push(() =>
      sandbox.tracer.step(stepTitle(argv), async (attach) => {
        await client[Symbol.asyncDispose]();
        await attach('frames', frames.join('\n'));
        await attachOutcome(child, attach);
      }),
    );
    await client.initialize();
    return client;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const stop of this.#stops) await stop();
  }
}
