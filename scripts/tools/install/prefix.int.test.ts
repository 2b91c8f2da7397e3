import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { listen } from '../../../drivers/core/sandbox/loopback.ts';
import { tempDir } from '../../../drivers/testing/files.ts';
import { monorepo } from '../../../drivers/testing/monorepo.ts';
import { machine } from '../../testing/cli.ts';
import { inProcessMachine } from '../../testing/in-process.ts';
import { acme, PASSED, runInstall } from '../../testing/install.ts';

const withScript = (code: string) =>
  acme(
    monorepo({ a: { scripts: { postinstall: 'node script.js' }, contents: { 'script.js': code } } }),
    '--mode=tarball',
  );

test('after SIGKILL there is no prefix, and the next install clears what is left', async () => {
  const server = createServer();
  onTestFinished(() => void server.close());
  const flags = withScript(`require('net').connect(${await listen(server)}, '127.0.0.1');`);
  const prefix = path.join(tempDir(), 'prefix');
  const args = [compiledFile('scripts/cli.js'), 'install', '--prefix', prefix, ...flags];
  const child = execa(process.execPath, args, { env: machine().env, reject: false });
  const [script] = await once(server, 'connection');
  child.kill('SIGKILL');
  await Promise.all([
    child,
    once(script.on('error', () => undefined).resume(), 'close').catch(() => undefined),
  ]);
  expect(existsSync(prefix)).toBe(false);

  expect(await runInstall([...flags, '--ignore-scripts'], { prefix })).toMatchObject(PASSED);
  expect(readdirSync(path.dirname(prefix))).toEqual(['prefix']);
});

test.each(['a new folder', 'the current folder'])(
  'in %s, a path that a script wrote is the final one',
  async (where) => {
    const host = inProcessMachine();
    const prefix = where === 'a new folder' ? path.join(tempDir(), 'a prefix') : host.cwd;
    const flags = withScript("require('fs').writeFileSync('where.json', JSON.stringify(__dirname));");
    const result = await runInstall(flags, { host, prefix });
    expect(result).toMatchObject({ ...PASSED, modules: realpathSync(result.inModules('')) });
    expect(JSON.parse(result.read('@acme/a/where.json'))).toBe(realpathSync(result.inModules('@acme/a')));
    expect([...readdirSync(prefix), ...readdirSync(path.dirname(prefix))].join()).not.toContain('draft');
  },
);

test('a path in a binary file still leads to the prefix', async () => {
  const result = await runInstall(withScript("require('fs').writeFileSync('where', `\\0${__filename}`);"));
  expect(readFileSync(result.read('@acme/a/where').slice(1), 'utf8')).toContain('writeFileSync');
});
