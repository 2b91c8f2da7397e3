// What a person or a supervisor relies on in the command that serves a UI. Each says what holds, or throws.
import { createServer } from 'node:net';
import { CheckFailure } from '../../core/errors.ts';
import { inTime, pollUntil } from '../../core/poll.ts';
import type { Child } from '../../core/sandbox/child.ts';
import { attachOutcome, commandFailure } from '../../core/sandbox/command.ts';
import { listen } from '../../core/sandbox/loopback.ts';
import { describeSurvivor, listOwnProcesses, sweepProcesses } from '../../core/sandbox/sweep.ts';
import { duration, list } from '../../core/text.ts';
import { planServer, requireServer, startSurface } from './servers.ts';
import type { UiServer } from './ui-server.ts';

/** Starts one, and sends SIGTERM to its own process alone, as `kill` does. */
export async function requireShutdown({ target, settings }: UiServer): Promise<string> {
  const [{ name }, { tempRoot, root }, { stopMs }] = [settings, target.sandbox, target.config.timeouts];
  const spare = await listOwnProcesses(tempRoot, root);
  await using service = await startSurface(target, settings);
  const { child } = service;
  await child.signal('SIGTERM');
  const ended = await child.exitsWithin(stopMs);
  // This also ends what it finds, so that stage 6 does not report the same again.
  const { found } = await sweepProcesses(tempRoot, root, { settleMs: stopMs, stopMs, spare });
  if (found.length === 0) return `${name} ends on SIGTERM, and leaves nothing`;
  throw new CheckFailure(
    ended
      ? `The command of ${name} ends on SIGTERM, but orphans its server.`
      : `The command of ${name} does not end on SIGTERM.`,
    {
      expected: `no process after ${duration(stopMs)}`,
      seen: list(found.map(describeSurvivor), '\n'),
      command: child.commandLine,
    },
  );
}

async function namesTheCause(child: Child): Promise<boolean> {
  const { stdout, stderr } = await child.output();
  return /EADDRINUSE|\b(in use|taken|busy|occupied|unavailable|not available)\b/i.test(stdout + stderr);
}

/** Starts one on a port that a server of the test holds. */
export async function requirePortError({ target, settings }: UiServer): Promise<string> {
  const [{ name }, { sandbox, config }] = [settings, target];
  const { serviceStartMs, stopMs } = config.timeouts;
  const holder = createServer((socket) => socket.destroy());
  let child: Child | undefined;
  try {
    const plan = await planServer(target, requireServer(settings), await listen(holder));
    const started = (child = sandbox.spawn(plan.argv, plan));
    const wait = { reason: `${name} to find its port taken`, timeoutMs: serviceStartMs };
    const said = await inTime(pollUntil(wait, () => !started.running || namesTheCause(started)));
    if (!(await started.exitsWithin(stopMs))) {
      // It may take another port. Other systems also let it have the same one, on every interface.
      if (said || process.platform !== 'linux') return `${name} keeps running beside the owner of its port`;
      throw new CheckFailure(`${name} keeps running when its port is taken, and says nothing of it.`);
    }
    const result = await sandbox.tracer.step(`${name} on a taken port`, (attach) =>
      attachOutcome(started, attach),
    );
    if (result.code === 0) throw commandFailure(`${name} exits with 0 when its port is taken.`, result);
    if (await namesTheCause(started)) return `${name} refuses a port that is taken`;
    throw commandFailure(`${name} fails when its port is taken, and does not say why.`, result);
  } finally {
    holder.close();
    await child?.stopGroup(stopMs);
  }
}
