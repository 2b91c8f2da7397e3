// What a live lane does before its tests.
import { startRehearsalRegistry } from '../../drivers/lane/rehearsal-registry.ts';
import type { Harness } from '../../drivers/agents/harnesses/harness-schema.ts';
import { startScriptedModel, type ScriptedModel } from '../../drivers/agents/harnesses/model.ts';
import { preflight } from '../../drivers/agents/preflight.ts';
import { Sandbox } from '../../drivers/core/sandbox/sandbox.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { duration, list } from '../../drivers/core/text.ts';
import type { Terminal } from '../report/terminal.ts';
import { replan, type Plan, type RunFlags } from './plan.ts';

export interface LiveLane extends AsyncDisposable {
  plan: Plan;
}

interface LiveOptions {
  tempRoot: TempRoot;
  harness: Harness;
  flags: RunFlags;
  terminal: Terminal;
}

async function checkHarness({ config }: Plan, { tempRoot, harness, terminal }: LiveOptions): Promise<void> {
  const started = performance.now();
  terminal.line(['bold', '\npreflight']);
  if (harness.status === 'never run')
    terminal.line(['yellow', `  ! The preset of ${harness.title} has never been run.`]);
  await preflight(tempRoot, config, harness);
  const from = harness.npm ? ` (${harness.npm.name}@${harness.npm.version})` : '';
  terminal.line(['green', '  ✓ '], `${harness.title}${from} takes its credential, and answers`, [
    'dim',
    ` (${duration(performance.now() - started)})`,
  ]);
}

async function rehearse(plan: Plan, model: ScriptedModel, options: LiveOptions): Promise<LiveLane> {
  const scripted = await replan(plan, { agent: { rehearsalUrl: model.url } });
  // A key has expired before a run, where a quota runs out during one.
  if (options.flags.refuse === '401') model.refuse(401);
  await checkHarness(scripted, options);
  if (options.flags.refuse === '429') model.refuse(429);
  const registry = await startRehearsalRegistry(options.tempRoot, plan.config);
  return {
    plan: await replan(scripted, { install: { mode: 'routed', routed: registry.routed } }),
    async [Symbol.asyncDispose]() {
      await registry[Symbol.asyncDispose]();
      await model[Symbol.asyncDispose]();
      if (model.refusedHosts.size > 0)
        options.terminal.line([
          'yellow',
          `  ! ${options.harness.title} tried to reach ${list([...model.refusedHosts])}, and was refused.`,
        ]);
    },
  };
}

/** Checks the harness. In a rehearsal it also starts the stand-ins, and returns a plan that uses them. */
export async function openLiveLane(plan: Plan, options: LiveOptions): Promise<LiveLane> {
  if (!options.flags.rehearse) {
    await checkHarness(plan, options);
    return { plan, [Symbol.asyncDispose]: () => Promise.resolve() };
  }
  const model = await startScriptedModel(await Sandbox.create(options.tempRoot), options.harness);
  return rehearse(plan, model, options).catch(async (error: unknown) => {
    await model[Symbol.asyncDispose]();
    throw error;
  });
}
