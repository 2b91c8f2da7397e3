import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { completed, created, eventFile, runFiles } from '../../../drivers/testing/journals.ts';
import { machine, platformCopy } from '../../testing/cli.ts';

const verify = (...args: string[]) => machine().cli(['journal', 'verify', ...args]);

test('a valid run passes, unless another state is expected', async () => {
  const dir = writeFiles(tempDir(), runFiles([created]));
  expect(await verify(dir)).toMatchObject({
    exitCode: 0,
    stdout: 'PASSED 1 event, 0 effects; the run is created',
  });
  expect(await verify(dir, '--expect', 'failed')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('no terminal event'),
  });
});

test('a finding names its file and rule, in JSON too', async () => {
  const dir = writeFiles(tempDir(), { ...runFiles([created, completed]), [eventFile(2)]: '' });
  expect(await verify(dir)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining(`${eventFile(2)}: the file is empty (readable)`),
  });
  expect(JSON.parse((await verify(dir, '--json')).stdout)).toMatchObject({
    verdict: 'failed',
    findings: [{ file: eventFile(2), rule: 'readable' }],
  });
});

test("signatures are held against the config's key", async () => {
  const [ours, theirs] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
  const { dir, config } = platformCopy({ journal: { signing: { publicKey: 'key.pem' } } });
  const signedBy = ({ privateKey: key } = ours) =>
    verify(writeFiles(tempDir(), runFiles([created], { key })), '--config', config);
  expect(await signedBy()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('journal.signing.publicKey: there is no file'),
  });
  writeFiles(dir, { 'key.pem': ours.publicKey.export({ type: 'spki', format: 'pem' }) });
  expect(await signedBy()).toMatchObject({ exitCode: 0 });
  expect(await signedBy(theirs)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('(signature)'),
  });
});

test('a folder that is no run is a usage error', async () => {
  const runs = writeFiles(tempDir(), { 'r1/run.json': {} });
  expect(await verify(runs)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/not a run directory[^]*r1/),
  });
  expect(await verify(`${runs}/nope`)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('does not exist'),
  });
  expect(await verify(`${runs}/r1`, '--expect', 'done')).toMatchObject({ exitCode: 2 });
});

test('the ledger suite reports what the platform lets through, and passes all the same', async () => {
  const { exitCode, stdout } = await machine().cli([
    'run',
    '--demo',
    '--ledger',
    '--json',
    '--',
    '--grep=ledger',
  ]);
  const { ledger, warnings } = JSON.parse(stdout).stages[3];
  expect(exitCode).toBe(0);
  expect(ledger).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        corruption: 'drift',
        answers: expect.objectContaining({ 'run:status': 'accepts' }),
      }),
      expect.objectContaining({
        corruption: 'drop',
        answers: expect.objectContaining({ 'run:status': 'refuses' }),
      }),
    ]),
  );
  expect(warnings).toContain('"drop" is not refused by run:events.');
});
