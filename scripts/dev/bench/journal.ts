import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { install } from '../../../drivers/install/install.ts';
import { installedCommand } from '../../../drivers/install/installation.ts';
import {
  computeChecksum,
  eventText,
  type Fields,
} from '../../../drivers/platforms/babysitter/journal/event.ts';
import { INSTALL_MS, sourceSchema } from '../../../drivers/install/schema.ts';
import type { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { measureCli, medians, ratio, timeNode, type Row } from './measure.ts';

const ulid = (n: number): string => String(n).padStart(26, '0');

/** A completed run of resolved effects, each with its task and result file. It has no state cache. */
function writeRun(sandbox: Sandbox, events: number): string {
  const dir = sandbox.scratchPath('run');
  const write = (file: string, fields: Fields): string => {
    mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    writeFileSync(path.join(dir, file), eventText(fields));
    return file;
  };
  let seq = 0;
  const append = (type: string, data: Fields): void => {
    const event = { type, recordedAt: new Date().toISOString(), data };
    write(`journal/${String(++seq).padStart(6, '0')}.${ulid(seq)}.json`, {
      ...event,
      checksum: computeChecksum(event),
    });
  };
  const run = {
    runId: 'bench',
    processId: 'bench',
    entrypoint: { importPath: 'none.mjs', exportName: 'process' },
  };
  write('run.json', {
    ...run,
    layoutVersion: '2026.01-storage-preview',
    createdAt: new Date().toISOString(),
  });
  append('RUN_CREATED', run);
  while (seq < events - 1) {
    const [effectId, value] = [ulid(seq), { text: `Answer ${seq}` }];
    const task = {
      effectId,
      invocationKey: `bench:S${seq}:greet`,
      stepId: `S${seq}`,
      taskId: 'greet',
      kind: 'agent',
    };
    append('EFFECT_REQUESTED', {
      ...task,
      label: 'greet',
      taskDefRef: write(`tasks/${effectId}/task.json`, task),
    });
    const resultRef = write(`tasks/${effectId}/result.json`, { ...task, status: 'ok', value, result: value });
    append('EFFECT_RESOLVED', { effectId, status: 'ok', resultRef });
  }
  append('RUN_COMPLETED', { outputRef: write('state/output.json', {}) });
  return dir;
}

export async function benchJournal(sandbox: Sandbox): Promise<Row[]> {
  const source = sourceSchema.parse({
    tarballs: ownFile('.cache/real-orchestrator'),
    scopes: ['@a5c-ai'],
    packages: ['@a5c-ai/babysitter-sdk'],
    install: { mode: 'tarball', installScripts: false },
  });
  const [real] = await installedCommand(await install(sandbox, { ...source, timeoutMs: INSTALL_MS }), [
    'babysitter',
  ]);
  const [small, large] = [writeRun(sandbox, 10_000), writeRun(sandbox, 100_000)];
  let peakMb = 0;
  const verify = async (dir: string): Promise<number> => {
    const cost = await measureCli(sandbox, 'journal', 'verify', dir, '--expect=completed');
    peakMb = Math.max(peakMb, cost.peakMb);
    return cost.seconds;
  };
  const time = await medians(5, {
    status: () => timeNode(sandbox, [real, 'run:status', small, '--json']),
    small: () => verify(small),
    large: () => verify(large),
  });
  return [
    ratio('journal, 10,000 events, verify / real run:status', time.small, time.status, 1),
    ratio('journal, 100,000 events / 10,000', time.large, time.small, 12),
    { what: 'journal, peak memory for 100,000 events', seen: '', value: peakMb, unit: ' MB', atMost: 300 },
  ];
}
