// The steps that misbehave outside the protocol's frames.
import { spawn } from 'node:child_process';
import type { Wire } from '../acp/wire.ts';
import type { Step } from './steps.ts';

const FLOOD_LINE = 'stderr flood from the mock agent\n';
const IDLE = "require('node:net').createServer().listen(0, '127.0.0.1')";

type FaultStep = Extract<Step, { type: 'exit' | 'raw' | 'cut' | 'flood' | 'orphan' }>;

async function flood(bytes: number): Promise<void> {
  const block = FLOOD_LINE.repeat(2048);
  for (let left = bytes; left > 0; left -= block.length)
    await new Promise((resolve) => process.stderr.write(block.slice(0, left), resolve));
}

export async function misbehave(step: FaultStep, wire: Wire): Promise<void> {
  if (step.type === 'raw') return wire.sendRaw(`${step.text.repeat(step.repeat)}\n`);
  if (step.type === 'flood') return flood(step.bytes);
  if (step.type === 'orphan') {
    const stdout = step.holdsStdout ? 'inherit' : 'ignore';
    spawn(process.execPath, ['-e', IDLE, 'mock-agent-orphan'], {
      detached: true,
      stdio: ['ignore', stdout, 'ignore'],
    }).unref();
    return;
  }
  if (step.type === 'cut') await wire.sendRaw('{"jsonrpc":"2.0","method":"session/update","params":{"sessi');
  process.exit(step.code);
}
