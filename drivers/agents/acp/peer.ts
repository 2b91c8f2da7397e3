import type { Readable, Writable } from 'node:stream';
import type { Exit } from '../../core/sandbox/child.ts';

/** An agent's process, as its client needs it. A sandbox's `Child` is one. */
export interface Peer {
  pipes: { stdin: Writable; stdout: Readable };
  exited: Promise<Exit>;
  exitsWithin(timeoutMs: number): Promise<boolean>;
  output(): Promise<{ stderr: string }>;
  signal(signal: 'SIGTERM'): Promise<void>;
  kill(): Promise<void>;
}

/** As a client should: the end of input, then SIGTERM, then SIGKILL. Some agents ignore the first, or both. */
export async function stopPeer(peer: Peer, stopMs: number): Promise<void> {
  peer.pipes.stdin.end();
  if (await peer.exitsWithin(stopMs)) return;
  await peer.signal('SIGTERM');
  if (!(await peer.exitsWithin(stopMs))) await peer.kill();
}
