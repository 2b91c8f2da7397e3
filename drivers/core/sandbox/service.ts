import { pollUntil, inTime } from '../poll.ts';
import { duration, excerpt, tail } from '../text.ts';
import { describeExit, type Argv, type Child } from './child.ts';
import { attachOutcome, commandFailure, stepTitle } from './command.ts';
import type { Sandbox, SpawnOptions } from './sandbox.ts';

export interface ServicePlan<Ready> extends SpawnOptions {
  name: string;
  argv: Argv;
  /** Undefined while the service is not up. */
  probe: () => Promise<Ready | undefined>;
  startMs: number;
  stopMs: number;
  /** The default is a SIGTERM to the process alone. */
  stops?: 'process' | 'group';
}

export interface Service<Ready> extends AsyncDisposable {
  ready: Ready;
  child: Child;
}

/** How a server has ended, with the last error that it printed. */
export async function describeEnd(child: Child): Promise<string> {
  const lines = tail((await child.output()).stderr, 200).split('\n');
  const error = lines.findLast((line) => /^\W*\w*(Error|Exception)\b.*: /.test(line)) ?? lines.at(-1);
  return describeExit(await child.exited) + (error ? `, after ${excerpt(error, 160)}` : '');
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
      const why = child.running
        ? `did not answer within ${duration(startMs)}`
        : `ended before it answered: it ${await describeEnd(child)}`;
      await child.kill();
      throw commandFailure(`${name} ${why}.`, await attachOutcome(child, attach));
    }
    return {
      ready,
      child,
      [Symbol.asyncDispose]: () =>
        sandbox.tracer.step(`Stop ${name}`, async (attachToStop) => {
          if (plan.stops === 'group') await child.stopGroup(stopMs);
          else await child.signal('SIGTERM').then(() => child.exitsWithin(stopMs));
          await attachOutcome(child, attachToStop);
        }),
    };
  });
}
