import { onTestFinished } from 'vitest';
import type { CheckResult, Tracer } from '../core/tracer.ts';
import { os } from '../core/os/index.ts';
import { Sandbox, type SandboxOptions } from '../core/sandbox/sandbox.ts';
import { createTempRoot } from '../core/sandbox/temp-root.ts';
import { clearTempRoot } from '../teardown/clear-root.ts';

export function recordingTracer() {
  const results: CheckResult[] = [];
  const steps: { title: string; attached: string[] }[] = [];
  const tracer: Tracer = {
    step(title, body) {
      const attached: string[] = [];
      steps.push({ title, attached });
      return body((_name, text) => Promise.resolve(void attached.push(text)));
    },
    record: (result) => void results.push(result),
  };
  return { tracer, results, steps };
}

/** A sandbox in a temp root of its own, cleared when the test ends. */
export async function testSandbox(options: SandboxOptions = {}) {
  const tempRoot = await createTempRoot();
  onTestFinished(() => clearTempRoot(tempRoot));
  const recording = recordingTracer();
  return {
    ...recording,
    tempRoot,
    sandbox: await Sandbox.create(tempRoot, { tracer: recording.tracer, ...options }),
  };
}

export function node(script: string, ...args: string[]) {
  return [process.execPath, '-e', script, '--', ...args] as const;
}

/** A script that stays alive without a timer. */
export const IDLE = `require('net').createServer().listen(0, '127.0.0.1');`;

export async function isAlive(pid: number) {
  return (await os.listProcesses()).some((entry) => entry.pid === pid);
}
