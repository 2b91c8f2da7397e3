import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { pollUntil } from '../../../drivers/core/poll.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { IDLE, isAlive, node } from '../../../drivers/testing/sandbox.ts';
import { machine } from '../../testing/cli.ts';

test('a clean command keeps its folder, arguments, environment, streams and status', async () => {
  const host = machine();
  const script = `console.log(JSON.stringify([process.cwd(), process.argv[1], process.env.OWN, os.homedir(), os.tmpdir(), fs.readFileSync(0, 'utf8')])); fs.writeFileSync('built', ''); process.exit(7)`;
  const running = host.cli(['contain', '--', ...node(script, '$(x) --json')], { OWN: 'kept' });
  running.stdin.end('typed');
  const { exitCode, stdout, stderr } = await running;
  expect([exitCode, stderr]).toEqual([7, '']);
  expect(JSON.parse(stdout)).toEqual([
    host.cwd,
    '$(x) --json',
    'kept',
    expect.stringContaining(host.tmp),
    expect.stringMatching(/pe2e-.*tmp$/),
    'typed',
  ]);
  await host.expectNothingLeft();
});

test('files are listed unless a glob allows them', async () => {
  const host = machine();
  const script = `console.log('noise'); for (const f of ['.a', '.cache/x/y', 'b.log', '../tmp/c']) { const p = path.join(os.homedir(), f); fs.mkdirSync(path.dirname(p), { recursive: true }); fs.writeFileSync(p, ''); }`;
  const contain = (...globs: string[]) =>
    host.cli(['contain', '--json', ...globs.flatMap((glob) => ['--allow', glob]), '--', ...node(script)]);
  const { exitCode, stdout, stderr } = await contain('.cache/**');
  expect([exitCode, JSON.parse(stdout).files]).toEqual([1, ['home/.a', 'home/b.log', 'tmp/c']]);
  expect(stderr).toMatch(/noise[^]*left 3 files[^]*home\/\.a/);
  expect(await contain('~/.cache/**', 'home/.a', '**/*.log', '$TMPDIR/c')).toMatchObject({ exitCode: 0 });
  await host.expectNothingLeft();
});

test('--judge-cwd lists what was added, changed or removed in the current folder, and leaves it there', async () => {
  const host = machine();
  const script = `fs.mkdirSync('out', { recursive: true }); fs.writeFileSync('out/a', ''); fs.appendFileSync('log', 'x'); fs.rmSync('gone')`;
  const contain = (...flags: string[]) => {
    writeFiles(host.cwd, { same: '', log: '', gone: '' });
    return host.cli(['contain', '--json', '--judge-cwd', ...flags, '--', ...node(script)]);
  };
  const { exitCode, stdout, stderr } = await contain();
  expect([exitCode, JSON.parse(stdout).files.sort()]).toEqual([
    1,
    ['cwd/gone (removed)', 'cwd/log (changed)', 'cwd/out/a (added)'],
  ]);
  expect(stderr).toContain('The current folder is as the command left it');
  expect(readdirSync(host.cwd).sort()).toEqual(['log', 'out', 'same']);
  expect(await contain('--allow=./out/**', '--allow=cwd/log', '--allow=gone')).toMatchObject({ exitCode: 0 });
  await host.expectNothingLeft();
});

test('--judge-cwd does not blame the command for the sandbox, when that lies in the current folder', async () => {
  const { cli, cwd, home } = machine();
  const env = os.homeVariables(home, cwd);
  expect(await cli(['contain', '--judge-cwd', '--', ...node('0')], env)).toMatchObject({ exitCode: 0 });
});

test.each([
  [['--', 'no such program'], /"no such program" was not found[^]*sh -c/],
  [['--allow', '/etc/x', '--', 'node'], /not a path inside the sandbox/],
  [['--grace', 'soon', '--', 'node'], /whole number/],
  [[], /missing required argument/],
])('%j is a usage error', async (args, message) => {
  expect(await machine().cli(['contain', ...args])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test.each([
    ['rmdir "$HOME"; echo >"$HOME"', 'home'],
    ['mkdir "$HOME/$(printf "a\\377")"', 'home/a\ufffd'],
  ])('what %s leaves is listed', async (script, file) => {
    const host = machine();
    const { exitCode, stdout } = await host.cli(['contain', '--json', '--', 'sh', '-c', script]);
    expect([exitCode, JSON.parse(stdout).files]).toEqual([1, [file]]);
    await host.expectNothingLeft();
  });

  // Each writes its pid to a pipe once it is in its final state, and then stays.
  const stay = (prelude = '') => `sh -c '${prelude} echo $$ >"$0"; exec tail -f /dev/null' "$PWD/ready"`;
  const perl = (code: string) =>
    `perl -e '${code}; open F, ">", $ARGV[0]; print F $$; close F; select undef, undef, undef, undef' "$PWD/ready"`;
  const hidden = 'setsid --fork env -i';
  const KINDS = {
    plain: `sh -c 'tail -f /dev/null & echo $! >ready; wait'`,
    'in its own session, with a living parent': `setsid --fork --wait ${stay()}`,
    'deaf to SIGTERM': stay('trap "" TERM;'),
    'stopped, with a handler': `sh -c 'trap : TERM; echo $$ >ready; kill -STOP $$'`,
    'the parent of a zombie': perl('fork or exit'),
    reparented: `(${stay()} &)`,
    'forked twice into its own session': `setsid --fork ${stay()}`,
    '... with no environment': `${hidden} ${stay()}`,
    '... elsewhere, with a sandbox file open': `${hidden} ${stay('cd /;')} 3<"$HOME"`,
    '... elsewhere, with nothing open': `${hidden} ${stay('cd /; exec </dev/null;')}`,
    'with its title written over its environment': `setsid --fork ${perl('chdir "/"; $0 = "x" x 100000')}`,
  };

  async function leaving(command: string) {
    const host = machine();
    const script = `mkfifo ready; ${command} >/dev/null 2>&1 & cat ready >pid`;
    const { exitCode, stdout } = await host.cli(['contain', '--json', '--grace=0', '--', 'sh', '-c', script]);
    const pid = Number(readFileSync(path.join(host.cwd, 'pid'), 'utf8'));
    const result = JSON.parse(stdout);
    expect([exitCode, result.doubts, await isAlive(pid)]).toEqual([1, [], false]);
    await host.expectNothingLeft();
    return result.processes.find((one: { pid: number }) => one.pid === pid);
  }

  test.each(Object.entries(KINDS))('a process that is %s is listed and ended', async (_, command) => {
    expect(await leaving(command)).toMatchObject({ ports: [] });
  });

  test('a hidden daemon that only listens is listed with its port', async () => {
    const server = `net.createServer().listen(0, "127.0.0.1", () => { fs.writeFileSync("ready", String(process.pid)); process.chdir("/") })`;
    expect(await leaving(`${hidden} "${process.execPath}" -e '${server}'`)).toMatchObject({
      ports: [expect.any(Number)],
    });
  });

  test('a bystander in the sandbox folder, which names it and listens, is neither blamed nor ended', async () => {
    const host = machine();
    const running = host.cli(['contain', '--', 'sh', '-c', 'echo "$HOME"; cat']);
    const home = String(await once(running.stdout, 'data')).trim();
    const bystander = execa(process.execPath, ['-e', `${IDLE} console.log()`, home], {
      cwd: home,
      env: { HOME: home },
      reject: false,
    });
    onTestFinished(() => void bystander.kill());
    await once(bystander.stdout, 'data');
    running.stdin.end();
    expect([(await running).exitCode, await isAlive(bystander.pid ?? 0)]).toEqual([0, true]);
  });

  test('a command that a signal ended gives 128 + n', async () => {
    expect(await machine().cli(['contain', '--', 'sh', '-c', 'kill -9 $$'])).toMatchObject({ exitCode: 137 });
  });

  test('when the watchdog is killed too, the next run clears up, and leaves a live run alone', async () => {
    const host = machine();
    const start = async () => {
      const running = host.cli([
        'contain',
        '--',
        'sh',
        '-c',
        `${hidden} sh -c 'echo $$; cd /; exec tail -f /dev/null >/dev/null 2>&1'; exec cat >/dev/null 2>&1`,
      ]);
      return { running, daemon: Number(String(await once(running.stdout, 'data'))) };
    };
    const [dead, live] = [await start(), await start()];
    const watchdog = (await host.processes()).find(
      ({ ppid, command }) => ppid === dead.running.pid && command.includes('watchdog'),
    );
    process.kill(watchdog?.pid ?? Number.NaN, 'SIGKILL');
    dead.running.kill('SIGKILL');
    await pollUntil(
      { reason: 'the killed run to end', timeoutMs: 10_000 },
      () => dead.running.signalCode !== null,
    );
    expect(await isAlive(dead.daemon)).toBe(true);

    writeFiles(host.tmp, { 'pe2e-not-ours/file': '' });
    await host.cli(['contain', '--', 'true']);
    expect([await isAlive(dead.daemon), await isAlive(live.daemon)]).toEqual([false, true]);
    live.running.stdin.end();
    await live.running;
    expect(readdirSync(host.tmp)).toEqual(['pe2e-not-ours']);
  });
});
