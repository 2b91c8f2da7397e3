// Stands on PATH under a harness's own name, for a platform's launcher: CONTROL_PORT LAUNCH_FILE ARGS... It gives the
// harness its credentials, and the test receipts: the arguments and the input are the prompt, and stdout is the answer.
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { MID_TURN, splitLogFlag } from '../acp/frame.ts';
import { reportTo } from '../mock/control.ts';
import { describeExit } from '../../core/sandbox/child.ts';
import { inTime, within } from '../../core/poll.ts';
import { tail } from '../../core/text.ts';
import { startTapped, STOP_MS, writeLine } from './tapped.ts';

const [, port, launchFile = '', ...args] = splitLogFlag(process.argv.slice(2));
const { pipes, exited, kill, hide } = startTapped(launchFile, { args, onTerminal: process.stdout.isTTY });

// A launcher asks for the version first, and a plugin's installer is given the port 0.
const isTurn = Number(port) > 0 && !/^(--version|-v|--help|-h)$/i.test(args.join(' '));
const report = isTurn ? reportTo(Number(port), kill) : () => Promise.resolve();

const input: Buffer[] = [];
if (pipes) process.stdin.on('data', (chunk) => input.push(chunk)).pipe(pipes.stdin);

let begun: Promise<void> | undefined;
/** At its first word, since only then is a prompt on stdin known to be whole. */
const begin = (): Promise<void> =>
  (begun ??= report({
    type: 'prompt',
    text: [...args, Buffer.concat(input).toString()].join(' ').trim(),
  }).then(() => report({ type: 'gate', name: MID_TURN })));

const said = { stdout: '', stderr: '' };
async function relay(from: Readable, name: keyof typeof said): Promise<void> {
  for await (const text of createInterface({ input: from, crlfDelay: Infinity })) {
    if (name === 'stdout') await begin();
    const line = hide(text);
    said[name] += `${line}\n`;
    await writeLine(process[name], line);
  }
}

const relayed = Promise.allSettled(
  pipes ? [relay(pipes.stdout, 'stdout'), relay(pipes.stderr, 'stderr')] : [],
);
const exit = await exited;
// The test may hold the gate for any time, so the limit starts after it.
const wait = { reason: "the harness's last words", timeoutMs: STOP_MS };
if (!(await inTime(within(wait, relayed)))) await begin().then(() => inTime(within(wait, relayed)));
await begin();
const lastWords = tail(`${said.stderr}\n${said.stdout}`, 3);
await report(
  exit.code === 0
    ? { type: 'end', stopReason: 'end_turn', text: said.stdout.trim() }
    : { type: 'error', message: `It ${describeExit(exit)}. ${lastWords}`.trim(), data: tail(said.stderr) },
);
process.exit(exit.code ?? 1);
