// Starts one bin with one flag, and tells a command from a server and a refusal from a crash.
import { os } from '../core/os/index.ts';
import { inTime, pollUntil } from '../core/poll.ts';
import { describeExit, type Argv, type Child } from '../core/sandbox/child.ts';
import { attachOutcome, stepTitle, type CommandResult } from '../core/sandbox/command.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { excerpt, tail } from '../core/text.ts';

/** Most commands have ended by then, and asking the OS for ports is slow. */
const FIRST_LOOK_MS = 500;
const LOAD_ERROR =
  /cannot find (module|package)|MODULE_NOT_FOUND|ERR_REQUIRE_ESM|ERR_PACKAGE_|syntax ?error/i;
const WANTS_OTHER_INPUT = /--help|\brequired\b|(must be|not) set\b|EADDRINUSE|ERR_SOCKET_BAD_PORT/i;
const USAGE = /usage|unknown|unrecogni[sz]ed/i;
const USAGE_CODES = [2, 64];

export type Start =
  | { kind: 'answered'; said: string }
  /** It ignores the flag, and serves a port or its stdin. */
  | { kind: 'serves' }
  /** It neither ended nor opened a port. */
  | { kind: 'stays' }
  /** It loaded, and does not like its arguments or its settings. */
  | { kind: 'refused'; why: string }
  /** With `ran`, its own code decided to end like this. */
  | { kind: 'broken'; why: string; ran?: boolean };

export function judgeExit(result: Omit<CommandResult, 'commandLine'>): Start {
  const said = `${result.stdout}\n${result.stderr}`.trim();
  if (result.code === 0)
    return said ? { kind: 'answered', said } : { kind: 'broken', why: 'printed nothing', ran: true };
  const reason = /^\w*Error\b.*/m.exec(said)?.[0] ?? tail(said, 1);
  // Node prints the source line of an uncaught error, which may hold any word.
  const uncaught = /^Node\.js v\d/m.test(said);
  const refused =
    result.code !== null &&
    !LOAD_ERROR.test(said) &&
    (uncaught
      ? WANTS_OTHER_INPUT.test(reason)
      : WANTS_OTHER_INPUT.test(said) ||
        USAGE.test(said) ||
        (said !== '' && USAGE_CODES.includes(result.code)));
  const why = `${describeExit(result)}${reason ? `: ${excerpt(reason, 160)}` : ' and printed nothing'}`;
  if (refused) return { kind: 'refused', why };
  // A shell ends with 126 or 127 when it cannot run the program.
  const ran = result.code !== null && result.code < 126 && said !== '' && !uncaught && !LOAD_ERROR.test(said);
  return { kind: 'broken', why, ran };
}

async function listens({ pid }: Child): Promise<boolean> {
  const ports = pid === undefined ? undefined : await os.listeningPorts([pid]).catch(() => undefined);
  return [...(ports?.values() ?? [])].flat().length > 0;
}

async function watch(child: Child, timeoutMs: number): Promise<'serves' | 'stays' | undefined> {
  const ended = (): Promise<boolean> => child.exitsWithin(FIRST_LOOK_MS);
  const wait = { reason: 'a bin to end or to listen', timeoutMs, intervalMs: 10 };
  const settled = await inTime(pollUntil(wait, async () => (await ended()) || listens(child)));
  if (!child.running) return undefined;
  return settled ? 'serves' : 'stays';
}

/** A server on stdio ends without a word when its stdin is closed. A bin that does nothing ends either way. */
async function waitsForInput(sandbox: Sandbox, argv: Argv, tookMs: number): Promise<boolean> {
  const child = sandbox.spawn(argv, { piped: true });
  const ended = await child.exitsWithin(2 * tookMs + 1000);
  await child.kill();
  return !ended;
}

/** Whatever still runs after `timeoutMs` is ended, with its process group. */
export function startBin(sandbox: Sandbox, argv: Argv, timeoutMs: number): Promise<Start> {
  return sandbox.tracer.step(stepTitle(argv), async (attach) => {
    const begun = performance.now();
    const child = sandbox.spawn(argv);
    const kind = await watch(child, timeoutMs);
    const tookMs = performance.now() - begun;
    await child.kill();
    const result = await attachOutcome(child, attach);
    if (kind) return { kind };
    const start = judgeExit(result);
    const mute = start.kind === 'broken' && result.code === 0;
    return mute && (await waitsForInput(sandbox, argv, tookMs)) ? { kind: 'serves' } : start;
  });
}
