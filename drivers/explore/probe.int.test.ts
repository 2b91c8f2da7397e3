import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { node, testSandbox } from '../testing/sandbox.ts';
import { WatchedSandbox } from './watched-sandbox.ts';

async function probe(orders: string, script: string) {
  const sandbox = WatchedSandbox.around((await testSandbox()).sandbox);
  const result = await sandbox.under({ probe: orders }, () =>
    sandbox.exec(node(`(async () => { ${script} })()`), { timeoutMs: 60_000 }),
  );
  const changes = sandbox.takeProbeNotes().points.map(({ action, file }) => `${action} ${file}`);
  return {
    ...result,
    changes,
    read: (file: string) => readFileSync(path.join(sandbox.project, file), 'utf8'),
  };
}

const WRITES = {
  sync: `fs.writeFileSync('a', 'abcdef')`,
  callback: `fs.writeFile('a', 'abcdef', () => {})`,
  promise: `await fs.promises.writeFile('a', 'abcdef')`,
  append: `await fs.promises.appendFile('a', 'abcdef')`,
  descriptor: `fs.writeSync(fs.openSync('a', 'w'), Buffer.from('abcdef'))`,
  'file handle': `await (await fs.promises.open('a', 'wx')).writeFile('abcdef')`,
  stream: `fs.createWriteStream('a').end('abcdef')`,
  'named import': `await (await import('node:fs/promises')).writeFile('a', 'abcdef')`,
  'child process': `child_process.execFileSync(process.execPath, ['-e', "fs.writeFileSync('a', 'abcdef')"])`,
};

test.each(Object.entries(WRITES))('a write by %s is seen, and can be torn', async (_, script) => {
  const { changes, code, read } = await probe('tear write 1', script);
  expect(changes).toEqual(['create a', 'write a']);
  expect(code).not.toBe(0);
  expect(read('a')).toBe('abc');
});

test('watching changes nothing, and lists no read', async () => {
  const { changes, read } = await probe(
    'watch',
    `fs.mkdirSync('d'); fs.mkdirSync('d', { recursive: true }); ${WRITES.sync}; fs.readFileSync('a');
    fs.copyFileSync('a', 'b'); await fs.promises.rename('a', 'd/c'); await fs.promises.rm('b');`,
  );
  expect(changes).toEqual(['mkdir d', 'create a', 'write a', 'copy b', 'rename d/c', 'remove b']);
  expect(read('d/c')).toBe('abcdef');
});

test.each([
  ['full write 1', 'ENOSPC ENOSPC done'],
  ['fail write 1', 'EIO done done'],
])('under "%s", two writes and a removal end as %s', async (orders, endings) => {
  const { stdout } = await probe(
    orders,
    `const end = (call) => call.then(() => 'done', (error) => error.code), { writeFile, rm } = fs.promises;
    console.log(await end(writeFile('a', 'x')), await end(writeFile('b', 'x')), await end(rm('a')));`,
  );
  expect(stdout.trim()).toBe(endings);
});
