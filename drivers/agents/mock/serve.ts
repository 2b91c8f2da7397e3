import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:net';
import * as acp from '@agentclientprotocol/sdk';
import type { Frame } from '../acp/frame.ts';
import { Wire } from '../acp/wire.ts';
import { listen } from '../../core/sandbox/loopback.ts';
import type { Report } from './control.ts';
import { agentApp } from './sessions.ts';
import type { Transcript } from './transcript.ts';

/** Plays a transcript as an ACP agent on stdio. Resolves once stdin has closed and every request has its answer. */
export async function serveTranscript(
  transcript: Transcript,
  report: Report = () => Promise.resolve(),
): Promise<void> {
  const events = new EventEmitter();
  let heedsEof = true;

  const refuse = async (fault: string, frame?: Frame): Promise<void> => {
    process.stderr.write(`mock-agent: the client sent ${fault}\n`);
    await report({ type: 'violation', message: fault });
    const error = (
      frame ? acp.RequestError.invalidParams(undefined, fault) : acp.RequestError.parseError(undefined, fault)
    ).toErrorResponse();
    if (!frame || (frame.method && frame.id !== undefined))
      await wire.send({ jsonrpc: '2.0', id: frame?.id ?? null, error });
    // An invalid answer to one of its own calls leaves a turn with no way to go on.
    else if (!frame.method) process.exit(1);
  };
  const wire: Wire = new Wire({
    self: 'agent',
    input: process.stdin,
    output: process.stdout,
    onFault: (fault, frame) => void refuse(fault, frame),
    onFrame: () => events.emit('frame'),
  });
  const abandoned = wire.ended.then(async () => {
    // Requests that came with the end of input are still on their way through the SDK.
    await new Promise(setImmediate);
    // A listener keeps the process alive, as no promise would.
    if (!heedsEof) await listen(createServer()).then(() => new Promise(() => undefined));
  });
  const ignore = (what: 'SIGTERM' | 'eof'): void => {
    if (what === 'eof') heedsEof = false;
    else process.on('SIGTERM', () => undefined);
  };
  agentApp(transcript, { wire, report, abandoned, ignore }).connect(wire.stream);

  await abandoned;
  while (wire.conversation.unanswered('client') > 0) await once(events, 'frame');
  await new Promise(setImmediate);
  await wire.sendRaw('');
}
