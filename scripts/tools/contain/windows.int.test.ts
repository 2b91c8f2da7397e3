import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compiledFile, ownFile } from '../../../drivers/core/own-files.ts';
import { listListeners } from '../../../drivers/core/os/windows-processes.ts';
import { pollUntil } from '../../../drivers/core/poll.ts';
import { listen } from '../../../drivers/core/sandbox/loopback.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { IDLE, isAlive, node } from '../../../drivers/testing/sandbox.ts';
import { machine } from '../../testing/cli.ts';

/** Leaves a server with no environment, in another folder, and writes its pid to the file "pid". */
const LEAVE_DAEMON = `
  const daemon = require('child_process').spawn(
    process.execPath,
    ['-e', "net.createServer().listen(0, '127.0.0.1', () => console.log())", 'my-daemon'],
    { detached: true, env: {}, cwd: '/', stdio: ['ignore', 'pipe', 'ignore'] },
  );
  daemon.stdout.once('data', () => {
    require('fs').writeFileSync('pid', String(daemon.pid));
    if (process.argv[2] === 'stay') console.log('ready');
    else process.exit();
  });`;

describe.runIf(process.platform === 'win32')('on Windows', () => {
  function withDaemon() {
    const host = machine();
    writeFiles(host.cwd, { 'leave.cjs': LEAVE_DAEMON, 'leave.cmd': '@node leave.cjs %*\r\n' });
    return { host, readPid: () => Number(readFileSync(path.join(host.cwd, 'pid'), 'utf8')) };
  }

  test('a daemon that was started through a .cmd is listed and ended', async () => {
    const { host, readPid } = withDaemon();
    const { exitCode, stdout } = await host.cli(['contain', '--json', '--grace=0', '--', 'leave.cmd']);
    expect([exitCode, JSON.parse(stdout).processes]).toMatchObject([
      1,
      [{ pid: readPid(), command: expect.stringContaining('my-daemon') }],
    ]);
    expect(await isAlive(readPid())).toBe(false);
    await host.expectNothingLeft();
  });

  test('a port that is listened on is in the table of listeners', async () => {
    const server = createServer();
    onTestFinished(() => void server.close());
    const port = await listen(server);
    expect(listListeners().map(([, listened]) => listened)).toContain(port);
  });

  test('when contain is killed, the daemon and the temp folder go too', async () => {
    const { host, readPid } = withDaemon();
    const running = host.cli(['contain', '--', 'leave.cmd', 'stay']);
    await once(running.stdout, 'data');
    running.kill('SIGKILL');
    await pollUntil(
      { reason: 'the teardown', timeoutMs: 60_000 },
      async () => !(await isAlive(readPid())) && (await host.processes()).length === 0,
    );
    await host.expectNothingLeft();
  });

  // With a retry at each level, as Node's own has it, a folder this deep would take days.
  test('a deep folder that a bystander holds open is named, and the bystander lives', async () => {
    const host = machine();
    const running = host.cli([
      'contain',
      '--allow=a/**',
      '--',
      ...node('console.log(os.homedir()); process.stdin.resume()'),
    ]);
    const cwd = path.join(String(await once(running.stdout, 'data')).trim(), 'a/b/c/d/e');
    mkdirSync(cwd, { recursive: true });
    const bystander = execa(process.execPath, ['-e', `${IDLE} console.log()`], { cwd, reject: false });
    onTestFinished(async () => {
      bystander.kill();
      await bystander;
    });
    await once(bystander.stdout, 'data');
    running.stdin.end();
    expect(await running).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/is in use .*\\d\\e[^]*The sandbox is kept/),
    });
    expect(await isAlive(bystander.pid ?? 0)).toBe(true);
  });

  test('files past 260 characters are listed and removed, and a glob ignores case', async () => {
    const host = machine();
    const long = `${'folder/'.repeat(40)}file`;
    const script = `for (const f of ['${long}', 'AppData/Local/a']) { const p = path.join(os.homedir(), f); fs.mkdirSync(path.dirname(p), { recursive: true }); fs.writeFileSync(p, ''); }`;
    const { stdout } = await host.cli(['contain', '--json', '--allow=appdata/**', '--', ...node(script)]);
    expect(JSON.parse(stdout)).toMatchObject({ files: [`home/${long}`], doubts: [] });
    await host.expectNothingLeft();
  });

  test('after Ctrl-C the command gets time to clean up, and nothing is left', async () => {
    const host = machine();
    // A console sends it to every program that runs in it, so they get a console of their own.
    const command = `
      const kernel = require(process.argv[1]).load('kernel32.dll');
      process.on('SIGINT', () => child_process.exec('node -e 0', () => { fs.writeFileSync('cleaned', ''); process.exit(); }));
      ${IDLE}
      kernel.func('int GenerateConsoleCtrlEvent(uint32_t, uint32_t)')(0, 0);`;
    const terminal = `
      const kernel = require(process.argv[1]).load('kernel32.dll');
      kernel.func('int SetConsoleCtrlHandler(void *, int)')(null, 0);
      process.on('SIGINT', () => {});
      child_process.spawn(process.execPath, process.argv.slice(2), { stdio: 'inherit' }).on('exit', process.exit);`;
    const koffi = ownFile('node_modules/koffi');
    const [file, ...args] = node(
      terminal,
      koffi,
      compiledFile('scripts/cli.js'),
      'contain',
      '--',
      ...node(command, koffi),
    );
    const { exitCode, all } = await execa(file, args, {
      cwd: host.cwd,
      env: host.env,
      reject: false,
      all: true,
    });
    expect([exitCode, all, existsSync(path.join(host.cwd, 'cleaned'))]).toEqual([130, '', true]);
    await host.expectNothingLeft();
  });
});
