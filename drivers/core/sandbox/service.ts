import { pollUntil, inTime } from '../poll.ts';
import { duration } from '../text.ts';
import type { Argv } from './child.ts';
import { attachOutcome, commandFailure, stepTitle } from './command.ts';
import type { Sandbox, SpawnOptions } from './sandbox.ts';

export interface ServicePlan<Ready> extends SpawnOptions {
  name: string;
  argv: Argv;
  /** Undefined while the service is not up. */
  probe: () => Promise<Ready | undefined>;
  startMs: number;
  stopMs: number;
}

export interface Service<Ready> extends AsyncDisposable {
  ready: Ready;
}

/** Starts a server and waits until it answers. Disposing it sends SIGTERM; what survives is for stage 6 to find. */
export function startService<Ready>(sandbox: Sandbox, plan: ServicePlan<Ready>): Promise<Service<Ready>> {
  const { name, argv, startMs, stopMs } = plan;
  return sandbox.tracer.step(stepTitle(argv), async (attach) => {
    const child = sandbox.spawn(argv, plan);
    let ready: Ready | undefined;
    try {
      await inTime(
        pollUntil({ reason: `${name} to start`, timeoutMs: startMs }, async () => {
          ready = await plan.probe();
          return ready !== undefined || !child.running;
        }),
      );
    } catch (error) {
      await child.kill();
      throw error;
    }
    if (ready === undefined) {
      const why = child.running ? `did not answer within ${duration(startMs)}` : 'ended before it answered';
      await child.kill();
      throw commandFailure(`${name} ${why}.`, await attachOutcome(child, attach));
    }
    return {
      ready,
      [Symbol.asyncDispose]: () =>
        sandbox.tracer.step(`Stop ${name}`, async (attachToStop) => {
          await child.signal('SIGTERM');
          await child.exitsWithin(stopMs);
          await attachOutcome(child, attachToStop);
        }),
    };
  });
}
