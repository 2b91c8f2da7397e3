// Stands between a real harness and its client: CONTROL_PORT LAUNCH_FILE. It passes every frame on, less the
// credentials, and gives the test the same receipts and the same hold on the agent as the mock agent does.
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { readLines, splitLogFlag } from '../acp/frame.ts';
import { reportTo } from '../mock/control.ts';
import { os } from '../../core/os/index.ts';
import { describeExit, type Exit } from '../../core/sandbox/child.ts';
import { inTime, within } from '../../core/poll.ts';
import { conceal, redact } from '../../core/redact.ts';
import { tail } from '../../core/text.ts';
import type { LaunchFile } from './launch.ts';
import { Witness } from './witness.ts';

/** Some harnesses ignore the end of their input. That is no fault of the platform. */
const STOP_MS = 2500;

const [logFile, port, launchFile = ''] = splitLogFlag(process.argv.slice(2));
const { argv, env, secrets, failureSign } = JSON.parse(readFileSync(launchFile, 'utf8')) as LaunchFile;
conceal(secrets);

const [file, ...args] = os.skipShim(argv, { cwd: process.cwd(), env });
const harness = execa(file, args, {
  env,
  extendEnv: false,
  detached: os.hasGroups,
  buffer: false,
  reject: false,
});
const exited = new Promise<Exit>((resolve) => {
  harness
    .once('exit', (code, signal) => resolve({ code, signal }))
    .once('error', () => resolve({ code: null, signal: null }));
});
const { pid } = harness;
let killing: Promise<void> | undefined;
/** With its group: an adapter runs the harness proper as a child. Only once, since the number may be reused later. */
const kill = (): Promise<void> =>
  (killing ??= pid === undefined ? Promise.resolve() : os.signal(-pid, 'SIGKILL'));
if (os.hasGroups) void exited.then(kill);
process.on('SIGTERM', () => void kill());

const report = reportTo(Number(port), kill);
const witness = new Witness(failureSign, logFile);
const write = (stream: NodeJS.WritableStream, line: string): Promise<unknown> =>
  new Promise((resolve) => stream.write(`${line}\n`, resolve));
for (const stream of [harness.stdin, process.stdout, process.stderr]) stream.on('error', () => undefined);

let complaints = '';
async function relayStderr(): Promise<void> {
  for await (const { text } of readLines(harness.stderr)) {
    complaints = tail(`${complaints}\n${text}`);
    await write(process.stderr, redact(text));
  }
}

async function relayInput(): Promise<void> {
  for await (const { text } of readLines(process.stdin)) {
    for (const receipt of witness.receiptsFor(text, 'client')) await report(receipt);
    await write(harness.stdin, text);
  }
  harness.stdin.end();
  if (!(await inTime(within({ reason: 'the harness to end', timeoutMs: STOP_MS }, exited)))) await kill();
}

async function relayOutput(): Promise<void> {
  for await (const { text } of readLines(harness.stdout)) {
    const line = redact(text);
    for (const receipt of witness.receiptsFor(line, 'agent')) await report(receipt);
    await write(process.stdout, line);
  }
}

void relayInput();
const relayed = Promise.all([relayOutput(), relayStderr().catch(() => undefined)]);
const exit = await Promise.race([exited, relayed.then(() => exited)]);
await inTime(within({ reason: "the harness's last words", timeoutMs: STOP_MS }, relayed));
const unfinished = witness.conversation.unanswered('client') > 0 || !process.stdin.readableEnded;
if (unfinished) await report({ type: 'error', message: `It ${describeExit(exit)}. ${complaints}`.trim() });
process.exit(unfinished ? 1 : 0);
