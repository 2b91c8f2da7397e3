// The two ways in which `record` starts an agent.
import path from 'node:path';
import which from 'which';
import { agentSchema } from '../../../drivers/agents/schema.ts';
import { harnessFailure } from '../../../drivers/agents/harnesses/classify.ts';
import { requireCredential } from '../../../drivers/agents/harnesses/credentials.ts';
import { provideHarness } from '../../../drivers/agents/harnesses/install.ts';
import { readyHarness } from '../../../drivers/agents/harnesses/launch.ts';
import { startScriptedModel } from '../../../drivers/agents/harnesses/model.ts';
import { Controller } from '../../../drivers/agents/mock/controller.ts';
import { MARKER_VARIABLE } from '../../../drivers/core/os/index.ts';
import { INSTALL_MS, installSchema } from '../../../drivers/install/schema.ts';
import { Child, type Argv } from '../../../drivers/core/sandbox/child.ts';
import { pickEnv } from '../../../drivers/core/sandbox/env.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { UsageError } from '../../../drivers/core/errors.ts';

export interface HarnessFlags {
  harness?: string;
  rehearse?: boolean;
  cache?: string;
}

/** In the user's own folder and environment, where its command and its login work. Its session is in the sandbox. */
export function startOwnAgent({ root, tempRoot }: Sandbox, argv: Argv): Child {
  if (!which.sync(argv[0], { nothrow: true }))
    throw new UsageError(`The agent "${argv[0]}" was not found, or is not executable.`);
  const env = { ...pickEnv(process.env, Object.keys(process.env)), [MARKER_VARIABLE]: root };
  return new Child({
    argv,
    cwd: process.cwd(),
    env,
    owner: root,
    tempRoot,
    log: path.join(root, 'agent'),
    piped: true,
  });
}

export async function withHarness<T>(
  sandbox: Sandbox,
  flags: HarnessFlags,
  use: (agent: Child) => Promise<T>,
): Promise<T> {
  const { data, error } = agentSchema.safeParse({ harness: flags.harness });
  const harness = data?.harness;
  if (!harness) throw new UsageError(`--harness: ${error?.issues[0]?.message ?? 'is needed'}.`);
  await using model = flags.rehearse ? await startScriptedModel(sandbox, harness) : undefined;
  requireCredential(harness, model !== undefined);
  const install = installSchema.parse({ cache: flags.cache && path.resolve(flags.cache) });
  const installed = await provideHarness(harness, {
    tempRoot: sandbox.tempRoot,
    install,
    timeoutMs: INSTALL_MS,
  });
  await using ready = await readyHarness(sandbox, harness, installed, model?.url);
  using controller = await Controller.listen();
  controller.openGates();
  // The harness's own failure is the better account, and it may have passed for a finished turn.
  return await use(sandbox.spawn(ready.command(controller.port), { piped: true })).finally(() => {
    const failure = harnessFailure(harness.title, controller.receipts);
    if (failure) throw failure;
  });
}
