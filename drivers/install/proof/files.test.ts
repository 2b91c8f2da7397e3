import { expect, test } from 'vitest';
import { silentTracer, type CheckResult } from '../../core/tracer.ts';
import { tempDir } from '../../testing/files.ts';
import type { Job } from '../npm/client.ts';
import { checkFiles } from './files.ts';
import type { InstalledCopy } from './installed.ts';

test.each([
  [true, undefined],
  [false, ['Not run, by install.installScripts: the install scripts of @acme/native.']],
])('with installScripts %s, the warnings are %j', async (installScripts, warnings) => {
  const results: CheckResult[] = [];
  const tracer = { ...silentTracer, record: (result: CheckResult) => void results.push(result) };
  const job = { sandbox: { tracer }, request: { install: { installScripts } } } as unknown as Job;
  const copies = [
    { name: '@acme/plain', dir: tempDir(), manifest: {} },
    { name: '@acme/native', dir: tempDir(), manifest: { scripts: { postinstall: 'make' } } },
  ] as InstalledCopy[];
  await checkFiles(job, copies, () => ({ find: () => [] }));
  expect(results.map((result) => result.warnings)).toEqual([warnings]);
});
