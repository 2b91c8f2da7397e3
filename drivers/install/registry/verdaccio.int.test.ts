import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempDir } from '../../testing/files.ts';
import { monorepo } from '../../testing/monorepo.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { openJob } from '../npm/client.ts';
import { checkPack, writeTarballs } from '../pack/pack.ts';
import { INSTALL_MS, sourceSchema } from '../schema.ts';
import { startVerdaccio } from './verdaccio.ts';

const MB = 1024 * 1024;

test('Verdaccio serves a tarball of over 100 MB, and what it does not take is named', async () => {
  const source = sourceSchema.parse({
    workspace: monorepo({ a: {} }),
    scopes: ['@acme'],
    packages: ['@acme/a'],
  });
  const job = openJob((await testSandbox()).sandbox, { ...source, timeoutMs: INSTALL_MS });
  const registry = startVerdaccio(job);
  const packed = await writeTarballs(await checkPack(job), tempDir());
  // The registry never unpacks a tarball, so any bytes will do, and they need no time to compress.
  const bytes = Buffer.alloc(105 * MB, 'payload');
  for (const { tarball } of packed) writeFileSync(tarball, bytes);
  const withSize = (size: number) => packed.map((one) => ({ ...one, bytes: size }));

  await registry.seed(withSize(bytes.length));
  const download = await fetch(`${await registry.url()}@acme/a/-/a-1.0.0.tgz`);
  expect(Buffer.from(await download.arrayBuffer()).equals(bytes)).toBe(true);

  await expect(registry.seed(withSize(251 * MB))).rejects.toThrow(/has 251 MB, and Verdaccio takes 250 MB/);
  for (const { tarball } of packed) writeFileSync(tarball, 'a');
  await expect(registry.seed(withSize(1))).rejects.toThrow(/refused @acme\/a: HTTP 409 .*already present/s);
});
