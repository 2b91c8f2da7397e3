import { promptAgent, type TurnReport } from './acp/prompt.ts';
import { openAgentSource, type AgentConfig } from './source.ts';
import { Controller } from './mock/controller.ts';
import type { Argv } from '../core/sandbox/child.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { Blocked, toProblem } from '../core/errors.ts';
import { fill } from '../core/text.ts';
import { harnessFailure } from './harnesses/classify.ts';
import { chooseForm, requireProgram, type Harness } from './harnesses/harness-schema.ts';
import type { Env } from '../core/sandbox/env.ts';

const PROMPT = 'Reply with one word. Use no tools.';

async function promptNative(sandbox: Sandbox, argv: Argv, env: Env, timeoutMs: number): Promise<TurnReport> {
  try {
    const { code, stdout, stderr } = await sandbox.exec(argv, { env, timeoutMs });
    return code === 0 && stdout.trim()
      ? { ok: true, text: stdout }
      : { ok: false, reason: 'It gave no answer.', details: stderr };
  } catch (error) {
    return { ok: false, reason: 'Its turn did not end in time.', details: toProblem(error).seen };
  }
}

/** One short turn without the platform, so that a bad credential or harness is never taken for its fault. */
export async function preflight(
  tempRoot: TempRoot,
  config: AgentConfig & { timeouts: { agentTurnMs: number; stopMs: number } },
  harness: Harness,
): Promise<void> {
  const [, ...args] = requireProgram(harness, chooseForm(config)).command;
  const sandbox = await Sandbox.create(tempRoot);
  await using source = await openAgentSource({ sandbox, config });
  using controller = await Controller.listen();
  controller.openGates();
  const { agentTurnMs: timeoutMs, stopMs } = config.timeouts;
  const tap = source.command(controller.port);
  const report = await (source.native
    ? promptNative(
        sandbox,
        [...tap, ...args.map((arg) => fill(arg, { prompt: PROMPT }))],
        source.native.env,
        timeoutMs,
      )
    : promptAgent(sandbox.spawn(tap, { piped: true }), sandbox, {
        text: PROMPT,
        lenient: true,
        timeoutMs,
        stopMs,
      }));
  const failure = harnessFailure(harness.title, controller.receipts);
  if (failure?.problem.class) throw failure;
  if (!failure && report.ok) return;
  const { reason = '', details } = report.ok ? {} : report;
  throw new Blocked(
    `${harness.title} does not work here, even without the platform. ${failure?.problem.message ?? reason}`,
    'Try it by hand, or delete its copy in the cache.',
    { seen: details },
  );
}
