import { onTestFinished } from 'vitest';
import type { CheckResult, Tracer } from '../checks/tracer.ts';
import { os } from '../os/index.ts';
import { Sandbox, type SandboxOptions } from '../sandbox/sandbox.ts';
import { createSite } from '../sandbox/site.ts';
import { clearSite } from '../teardown/clear-site.ts';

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

/** A sandbox in a site of its own, cleared when the test ends. */
export async function testSandbox(options: SandboxOptions = {}) {
  const site = await createSite();
  onTestFinished(() => clearSite(site));
  const recording = recordingTracer();
  return {
    ...recording,
    site,
    sandbox: await Sandbox.create(site, { tracer: recording.tracer, ...options }),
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
