// Stands between a real harness and its client: CONTROL_PORT LAUNCH_FILE. It passes every frame on, less the
// credentials, and gives the test the same receipts and the same hold on the agent as the mock agent does.
import { readLines, splitLogFlag } from '../acp/frame.ts';
import { reportTo } from '../mock/control.ts';
import { describeExit } from '../../core/sandbox/child.ts';
import { inTime, within } from '../../core/poll.ts';
import { tail } from '../../core/text.ts';
import { startTapped, STOP_MS, writeLine } from './tapped.ts';
import { Witness } from './witness.ts';

const [logFile, port, launchFile = ''] = splitLogFlag(process.argv.slice(2));
const { pipes, exited, kill, hide, signs } = startTapped(launchFile);
if (!pipes) throw new Error('An ACP agent needs pipes.');
const { stdin, stdout, stderr } = pipes;

const report = reportTo(Number(port), kill);
const witness = new Witness(signs, logFile);

let complaints = '';
async function relayStderr(): Promise<void> {
  for await (const { text } of readLines(stderr)) {
    const line = hide(text);
    complaints = tail(`${complaints}\n${line}`);
    await writeLine(process.stderr, line);
  }
}

async function relayInput(): Promise<void> {
  for await (const { text } of readLines(process.stdin)) {
    for (const receipt of witness.receiptsFor(text, 'client')) await report(receipt);
    await writeLine(stdin, text);
  }
  stdin.end();
  if (!(await inTime(within({ reason: 'the harness to end', timeoutMs: STOP_MS }, exited)))) await kill();
}

async function relayOutput(): Promise<void> {
  for await (const { text } of readLines(stdout)) {
    const line = hide(text);
    for (const receipt of witness.receiptsFor(line, 'agent')) await report(receipt);
    await writeLine(process.stdout, line);
  }
}

void relayInput();
const relayed = Promise.all([relayOutput(), relayStderr().catch(() => undefined)]);
const exit = await Promise.race([exited, relayed.then(() => exited)]);
await inTime(within({ reason: "the harness's last words", timeoutMs: STOP_MS }, relayed));
const unfinished = witness.conversation.unanswered('client') > 0 || !process.stdin.readableEnded;
if (unfinished) await report({ type: 'error', message: `It ${describeExit(exit)}. ${complaints}`.trim() });
process.exit(unfinished ? 1 : 0);
