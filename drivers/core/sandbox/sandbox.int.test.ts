import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { tempDir, writeFiles } from '../../testing/files.ts';
import { IDLE, isAlive, node, testSandbox } from '../../testing/sandbox.ts';
import { startService } from './service.ts';
import { createTempRoot } from './temp-root.ts';

const timeoutMs = 30_000;
afterEach(() => vi.unstubAllEnvs());

test('a command sees only the allow-listed environment, and folders inside the sandbox', async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'secret');
  vi.stubEnv('npm_config_registry', 'http://127.0.0.1:1/');
  vi.stubEnv('NODE_OPTIONS', '--no-warnings');
  vi.stubEnv('PATH', [path.resolve('node_modules/.bin'), '.', process.env.PATH].join(path.delimiter));
  const { sandbox } = await testSandbox({ env: { DECLARED: 'yes' } });
  const env = JSON.parse(
    (await sandbox.exec(node('console.log(JSON.stringify(process.env))'), { timeoutMs })).stdout,
  );

  expect(Object.keys(env).filter((name) => /ANTHROPIC|registry|NODE_OPTIONS|VITEST/.test(name))).toEqual([]);
  expect(env.DECLARED).toBe('yes');
  expect(env.PATH.split(path.delimiter).filter((dir: string) => dir === '.' || dir.includes('.bin'))).toEqual(
    [],
  );
  for (const name of [
    'HOME',
    'TMPDIR',
    'XDG_CONFIG_HOME',
    'XDG_CACHE_HOME',
    'npm_config_userconfig',
    'npm_config_cache',
    'npm_config_prefix',
  ]) {
    expect(env[name], name).toContain(sandbox.root);
  }
});

test('a command is a step with its argv, exit code and output', async () => {
  const { sandbox, steps } = await testSandbox();
  const script = 'console.log(process.argv[1]); console.error("e" + "rr"); process.exitCode = 7';
  expect(await sandbox.exec(node(script, '$(x) "y"'), { timeoutMs })).toMatchObject({
    code: 7,
    stdout: '$(x) "y"\n',
  });
  expect(steps).toEqual([
    {
      title: expect.stringMatching(/^\$ node/),
      attached: [expect.stringMatching(/exited with 7[^]*\$\(x\) "y"[^]*err/)],
    },
  ]);
});

test('a command that hangs is ended and named', async () => {
  const { sandbox } = await testSandbox();
  await expect(sandbox.exec(node(IDLE), { timeoutMs: 1 })).rejects.toThrow(
    /node\S* -e did not end within 1 ms/,
  );
});

test('a grandchild that holds the output open does not hold up the command', async () => {
  const { sandbox } = await testSandbox();
  const script = `const c = require('child_process').spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'inherit', detached: true }); c.unref(); console.log(c.pid)`;
  const { stdout } = await sandbox.exec(node(script, IDLE), { timeoutMs });
  expect(await isAlive(Number(stdout))).toBe(true);
});

test('a program that cannot start is named', async () => {
  const { sandbox } = await testSandbox();
  await expect(sandbox.exec([path.join(sandbox.root, 'absent')], { timeoutMs })).rejects.toThrow(
    /Could not start .*absent/,
  );
});

test('a service that exits 0 without answering has not started', async () => {
  const { sandbox } = await testSandbox();
  const plan = {
    name: 'The server',
    argv: node('console.error("EADDR" + "INUSE")'),
    startMs: timeoutMs,
    stopMs: timeoutMs,
  };
  await expect(startService(sandbox, { ...plan, probe: () => Promise.resolve(undefined) })).rejects.toThrow(
    /The server ended before it answered[^]*EADDRINUSE/,
  );
});

test.runIf(process.platform !== 'win32')(
  "under a temp folder as long as macOS's, a socket that fits there also fits in the sandbox",
  async () => {
    const [usual, limit] = ['/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T', 103];
    const dir = `${tempDir()}/`.padEnd(usual.length, 'T');
    mkdirSync(dir, { recursive: true });
    vi.stubEnv('TMPDIR', dir);
    const { sandbox } = await testSandbox();
    const name = 's'.repeat(limit - usual.length - 1);
    const script = `for (const dir of [os.tmpdir(), os.homedir()]) {
      const file = path.join(dir, process.argv[1]);
      const server = net.createServer().listen(file, () => {
        console.log(fs.existsSync(file) && Buffer.byteLength(file) <= ${limit});
        server.close();
      });
    }`;
    expect((await sandbox.exec(node(script, name), { timeoutMs })).stdout).toBe('true\ntrue\n');
  },
);

test.runIf(process.platform !== 'win32')(
  'a signal to a group that has just ended is no error, although macOS answers it with EPERM',
  async () => {
    const { sandbox } = await testSandbox();
    const child = sandbox.spawn(node(IDLE));
    const kill = vi.spyOn(process, 'kill').mockImplementationOnce(() => {
      throw Object.assign(new Error('kill EPERM'), { code: 'EPERM' });
    });
    await child.signal('SIGINT', 'group');
    expect(kill).toHaveBeenCalledWith(-Number(child.pid), 'SIGINT');
    kill.mockRestore();
    await child.kill();
  },
);

test('a temp folder under a node_modules is blocked', async () => {
  const dir = writeFiles(tempDir(), { 'node_modules/x': '', 'tmp/x': '' });
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, path.join(dir, 'tmp'));
  await expect(createTempRoot()).rejects.toMatchObject({ problem: { kind: 'blocked' } });
});
