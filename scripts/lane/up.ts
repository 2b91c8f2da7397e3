import { once } from 'node:events';
import path from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import { silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
import { requireUsable } from '../../drivers/install/preflight.ts';
import { toInstallRequest } from '../../drivers/install/request.ts';
import { requireLaunchable, startPlatform, type RunningPlatform } from '../../drivers/lane/launch.ts';
import { concealSecrets } from '../../drivers/lane/secrets.ts';
import { whyLacking, type Need } from '../../drivers/config/needs.ts';
import { STOCK_PROCESSES } from '../../drivers/platforms/driver.ts';
import type { LaneConfig } from '../../drivers/config/schema.ts';
import { CheckFailure } from '../../drivers/core/errors.ts';
import { closeTempRoot } from '../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../drivers/teardown/guarded-root.ts';
import { writeEntrance } from '../../drivers/teardown/keep.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { Interrupt } from '../interrupt.ts';
import { printCheck } from '../report/progress.ts';
import { printJson, Terminal } from '../report/terminal.ts';
import { chooseLane, type ConfigFlags } from './config-flags.ts';

export interface UpFlags extends ConfigFlags {
  process: string;
  mode?: string;
  cache?: string;
  json?: boolean;
}

interface Addresses {
  run?: { id: string; dir: string };
  urls: Record<string, string>;
}

/** Goes as far as the platform's stages and capabilities do. The mock agent takes the run to its end, or to an approval. */
async function startRunAndUis(
  running: RunningPlatform,
  config: LaneConfig,
  process: string,
): Promise<Addresses> {
  const has = (...needs: Need[]): boolean => !whyLacking(config, ...needs);
  const stock = STOCK_PROCESSES.filter((name) => name === process);
  const run = has('create', ...stock) ? await running.orchestrator.createRun(process) : undefined;
  if (run && has('dispatch', 'steps')) await running.agent.dispatch(run, { transcript: 'greets' });
  return {
    run: run && { id: run.id, dir: run.dir },
    urls: has('ui') ? await running.serve() : {},
  };
}

function printAddresses(terminal: Terminal, { run, urls }: Addresses, shell: string): void {
  terminal.line();
  for (const [name, value] of Object.entries({ ...urls, ...(run && { run: run.dir }), shell }))
    terminal.line(['bold', `  ${name.padEnd(13)}`], value);
  terminal.line();
  terminal.line(['green', 'UP'], ' Press Ctrl-C to tear it down.');
}

/** A signal listener alone does not keep a process alive, and an open port does. */
async function until(event: Promise<void>): Promise<void> {
  const { port1: port } = new MessageChannel();
  await Promise.race([event, once(port, 'message')]);
  port.close();
}

/** `platform-e2e up`. Returns the exit code. */
export async function runUp(flags: UpFlags): Promise<number> {
  const install = { mode: flags.mode, cache: flags.cache && path.resolve(flags.cache) };
  const { config } = await chooseLane(flags, { install });
  requireLaunchable(config, flags.lane);
  concealSecrets(config);
  await requireUsable(toInstallRequest(config));
  const terminal = Terminal.for(flags);
  terminal.line(['bold', 'platform-e2e'], ` up on ${config.name}\n`);

  using interrupt = new Interrupt();
  await using tempRoot = await openTempRoot();
  let up = false;
  // An interrupt during the start ends its processes, which makes the start fail.
  void interrupt.happened.then(() => up || closeTempRoot(tempRoot));
  const tracer: Tracer = {
    ...silentTracer,
    record(result) {
      // A failure is printed in full when it is thrown.
      if (!interrupt.signal && !result.problem) printCheck(terminal, result);
    },
  };
  let running: RunningPlatform | undefined;
  try {
    const started = (running = await startPlatform({ name: flags.lane, config, tempRoot }, tracer));
    const addresses = await startRunAndUis(started, config, flags.process);
    const shell = await writeEntrance(started.sandbox);
    if (interrupt.exitCode) return interrupt.exitCode;
    up = true;
    printAddresses(terminal, addresses, shell);
    if (flags.json) printJson({ schemaVersion: 1, ...addresses, project: started.sandbox.project, shell });
  } catch (error) {
    if (interrupt.exitCode) return interrupt.exitCode;
    throw error;
  } finally {
    if (!up) await running?.close().catch(() => undefined);
  }
  await until(interrupt.happened);
  terminal.line('\nTearing down.');
  // The user may have left things in the sandbox, so leftovers are a warning here.
  await running.close().catch((error: unknown) => {
    if (!(error instanceof CheckFailure)) throw error;
    terminal.line(['yellow', `  ! teardown  ${error.problem.message}`]);
  });
  terminal.line(['green', 'DOWN']);
  return EXIT_CODES.passed;
}
