import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { os } from '../core/os/index.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import { removeTree, snapshotTree } from '../core/files.ts';
import { writeFiles } from '../testing/files.ts';
import { IDLE, isAlive, node, testSandbox } from '../testing/sandbox.ts';
import { clearTempRoot } from './clear-root.ts';
import { clearSandbox, declaredFiles, tearDown } from './teardown.ts';

vi.mock('../core/files.ts', { spy: true });

const stopMs = 300;
afterEach(() => vi.restoreAllMocks());

async function idler(sandbox: Sandbox, prelude = '') {
  const child = sandbox.spawn(node(`${prelude}; ${IDLE} console.log(process.pid)`), { piped: true });
  return Number(String(await once(child.pipes.stdout, 'data')));
}

test('a sandbox that holds only what is declared passes, and is removed', async () => {
  const { sandbox, results } = await testSandbox({
    allow: declaredFiles({ runsDir: './.x/runs/', allow: ['home/.cache/**'] }),
  });
  writeFiles(sandbox.root, {
    'project/.x/runs/r1/run.json': '',
    'project/.x/runs/r1/.a/b': '',
    'home/.cache/.c': '',
  });
  await sandbox.writeProjectFile('my [own].mjs', '');
  await tearDown(sandbox, { stopMs });
  expect(results.map(({ id, problem }) => [id, problem])).toEqual([
    ['teardown.processes', undefined],
    ['teardown.files', undefined],
  ]);
  expect(existsSync(sandbox.root)).toBe(false);
});

test('a lock or a half-written file that is left in a run is a stray', async () => {
  const allow = declaredFiles({ runsDir: 'runs', allow: [] }, ['run.lock', '*.tmp-*']);
  const { sandbox, results } = await testSandbox({ allow });
  const [strays, kept] = [
    ['journal/1.json.tmp-7', 'run.lock'],
    ['.gitignore', 'journal/1.json', 'tasks/a/run.lock.json', 'run.json'],
  ];
  writeFiles(
    sandbox.project,
    Object.fromEntries([...strays, ...kept].map((file) => [`runs/r1/${file}`, ''])),
  );
  await expect(tearDown(sandbox, { stopMs })).rejects.toThrow('2 files were left');
  expect(results[1]?.problem?.seen?.split('\n')).toEqual(strays.map((file) => `project/runs/r1/${file}`));
});

test('a survivor and strays are both reported, and cleaned up all the same', async () => {
  const { sandbox, results } = await testSandbox({ allow: declaredFiles({ runsDir: 'runs', allow: [] }) });
  const pid = await idler(sandbox, `process.on('SIGTERM', () => {})`);
  writeFiles(sandbox.root, { 'home/.stray': '', 'project/runs/lock': '', 'tmp/x/y': '', beside: '' });
  mkdirSync(path.join(sandbox.home, 'empty'));

  await expect(tearDown(sandbox, { stopMs })).rejects.toThrow(
    /1 process was left running[^]*5 files were left/,
  );
  expect(results[0]?.problem?.seen).toContain(`pid ${pid}`);
  expect(results[1]?.problem?.seen?.split('\n')).toEqual([
    'beside',
    'home/.stray',
    'home/empty',
    'project/runs/lock',
    'tmp/x/y',
  ]);
  expect([await isAlive(pid), existsSync(sandbox.root)]).toEqual([false, false]);
});

test("another sandbox's process is neither blamed nor ended", async () => {
  const { sandbox, tempRoot } = await testSandbox();
  const neighbour = await idler(await Sandbox.create(tempRoot));
  await tearDown(sandbox, { stopMs });
  expect(await isAlive(neighbour)).toBe(true);
});

test('a write to the prefix after the install is a stray', async () => {
  const { sandbox } = await testSandbox({ allow: ['prefix/cache/**'] });
  writeFiles(sandbox.prefix, { a: '1', b: '1' });
  const installed = await snapshotTree(sandbox.prefix);
  writeFiles(sandbox.prefix, { a: '22', c: '', 'cache/d': '' });
  await expect(tearDown(sandbox, { stopMs, installed })).rejects.toThrow(
    'layout: prefix/a (changed), prefix/c (added).',
  );
});

const unreadable = {
  pid: 4242,
  ppid: 0,
  startedAt: Number.NaN,
  command: '',
  unreadable: 'this user',
} as const;

test.each<[string, (sandbox: Sandbox) => unknown]>([
  ['pid 4242 cannot be read', () => vi.spyOn(os, 'listProcesses').mockResolvedValue([unreadable])],
  ['could not be listed (no ps)', () => vi.spyOn(os, 'listProcesses').mockRejectedValue(new Error('no ps'))],
  ['outlived SIGKILL', (sandbox) => (vi.spyOn(os, 'signal').mockResolvedValue(), idler(sandbox))],
  [
    'still answers on its port',
    (sandbox) => sandbox.services.push({ name: 'web', answers: () => Promise.resolve(true) }),
  ],
])('"%s" fails the stage, and the sandbox is kept', async (doubt, arrange) => {
  const { sandbox, tempRoot } = await testSandbox();
  await arrange(sandbox);
  const { message } = await tearDown(sandbox, { stopMs }).then(
    () => new Error('passed'),
    (error: unknown) => error as Error,
  );
  vi.restoreAllMocks();
  expect(message).toContain(doubt);
  expect(message).toContain(`The sandbox is kept: ${sandbox.root}`);
  expect([await clearTempRoot(tempRoot), existsSync(sandbox.root)]).toEqual([false, true]);
  rmSync(tempRoot.kept);
});

test('a file that Windows will not remove is a doubt, and any other error is not', async () => {
  const { sandbox, tempRoot } = await testSandbox();
  const refusing = (code: string) => {
    const error = Object.assign(new Error(`${code}: unlink 'C:\\s\\db'`), { code });
    vi.mocked(removeTree).mockRejectedValueOnce(error);
    return clearSandbox(sandbox, { stopMs });
  };
  await expect(refusing('EIO')).rejects.toThrow('EIO');
  expect(await refusing('EBUSY')).toMatchObject({
    doubts: [expect.stringContaining('C:\\s\\db')],
    kept: sandbox.root,
  });
  rmSync(tempRoot.kept);
});
