// What a live lane does before its tests.
import path from 'node:path';
import { startRehearsalRegistry } from '../../drivers/lane/rehearsal-registry.ts';
import { requireCredential } from '../../drivers/agents/harnesses/credentials.ts';
import { chooseForm, requireProgram, type Harness } from '../../drivers/agents/harnesses/harness-schema.ts';
import { holdLogin } from '../../drivers/agents/harnesses/login-store.ts';
import { Blocked } from '../../drivers/core/errors.ts';
import { startScriptedModel, type ScriptedModel } from '../../drivers/agents/harnesses/model.ts';
import { preflight } from '../../drivers/agents/preflight.ts';
import { Sandbox } from '../../drivers/core/sandbox/sandbox.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { duration, list } from '../../drivers/core/text.ts';
import type { Terminal } from '../report/terminal.ts';
import { replan, type Plan, type RunFlags } from './plan.ts';

export interface LiveLane extends AsyncDisposable {
  plan: Plan;
  /** Hands back a login that the tests have refreshed. */
  storeLogin?: () => Promise<void>;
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
  const { npm } = requireProgram(harness, chooseForm(config));
  const from = npm ? ` (${npm.name}@${npm.version})` : '';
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
  const registry = options.flags.mode
    ? undefined
    : await startRehearsalRegistry(options.tempRoot, plan.config);
  return {
    plan: registry
      ? await replan(scripted, { install: { mode: 'routed', routed: registry.routed } })
      : scripted,
    async [Symbol.asyncDispose]() {
      await registry?.[Symbol.asyncDispose]();
      await model[Symbol.asyncDispose]();
      if (model.refusedHosts.size > 0)
        options.terminal.line([
          'yellow',
          `  ! ${options.harness.title} tried to reach ${list([...model.refusedHosts])}, and was refused.`,
        ]);
    },
  };
}

async function meetVendor(plan: Plan, options: LiveOptions): Promise<LiveLane> {
  const { rehearsalUrl, storeLogin: command } = plan.config.agent;
  const credential = requireCredential(options.harness, rehearsalUrl !== undefined);
  const login = await holdLogin(credential, { ...options, command, cwd: path.dirname(plan.configFile) });
  // Stored at once, since the first turn is the one that refreshes an old login, and the job may be killed later.
  await checkHarness(plan, options)
    .finally(() => login.store())
    .catch((error: unknown) => {
      login[Symbol.dispose]();
      throw error;
    });
  return {
    plan,
    storeLogin: () => login.store(),
    [Symbol.asyncDispose]: () => Promise.resolve().then(() => login[Symbol.dispose]()),
  };
}

/** Checks the harness. In a rehearsal it also starts the stand-ins, and returns a plan that uses them. */
export async function openLiveLane(plan: Plan, options: LiveOptions): Promise<LiveLane> {
  const { flags, harness } = options;
  if (!flags.rehearse) return meetVendor(plan, options);
  if (plan.config.dispatch.via === 'plugin' && !harness.rehearsal?.shellTool)
    throw new Blocked(
      `The scripted model cannot have ${harness.title} run a command.`,
      'Give its preset a rehearsal.shellTool.',
    );
  const model = await startScriptedModel(await Sandbox.create(options.tempRoot), options.harness);
  return rehearse(plan, model, options).catch(async (error: unknown) => {
    await model[Symbol.asyncDispose]();
    throw error;
  });
}
