import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../testing/files.ts';
import { parseLogs } from '../npm/debug-log.ts';
import { findInScope } from './installed.ts';
import { requireOrigin } from './origin.ts';

const SEAL = { scopes: ['@acme'], external: [] };
const OURS = 'http://127.0.0.1:1/P/R/';
const TARBALL = '@acme/a/-/a-1.0.0.tgz';
const START = '1 verbose title npm install @acme/a';
const END = '9 verbose exit 0';
const FETCHED = [
  `2 http fetch GET 200 ${OURS}@acme%2fa 5ms (cache miss)`,
  `3 http cache @acme/a@${OURS}${TARBALL} 0ms (cache hit)`,
  '4 http fetch GET 200 http://127.0.0.1:2/@types%2fnode 5ms (cache miss)',
];

function prove(lines: string[], requestLog = `GET /P/R/@acme%2Fa 200\nGET /P/R/${TARBALL} 200\n`) {
  const modules = writeFiles(tempDir(), { '@acme/a/package.json': { name: '@acme/a', version: '1.0.0' } });
  const trail = {
    title: 'ours',
    origin: OURS,
    carrier: 'registry',
    npm: parseLogs([lines.join('\r\n')]),
    requestLog,
  } as const;
  return () => requireOrigin(trail, findInScope(modules, SEAL), SEAL);
}

test('third-party packages may come from anywhere', () => {
  expect(prove([START, ...FETCHED, END])).not.toThrow();
});

test.each([
  'http fetch GET 404 http://127.0.0.1:2/@acme%2fb 1ms',
  'http fetch GET 200 http://127.0.0.1:2/%40acme%2Fb 1ms (cache revalidated)',
  'http fetch GET 200 http://127.0.0.1:1/P/R2/@acme/b/-/b-1.0.0.tgz 1ms',
  'http fetch GET 200 http://user:hidden@127.0.0.1:2/@acme/b?hidden 1ms',
  'http cache http://127.0.0.1:2/@acme%2fb 5ms (cache hit)',
  'http cache @acme/b@http://127.0.0.1:2/x.tgz 0ms (cache hit)',
  'http cache @acme/b@file:../some folder/b.tgz 0ms (cache hit)',
])('"%s" is a leak', (line) => {
  expect(prove([START, ...FETCHED, `5 ${line}`, END])).toThrow(
    /^@acme\/b was asked of (?!.*hidden).*, not of ours/,
  );
});

test('what the logs do not show is not proved', () => {
  expect(prove([])).toThrow(/missing or cut short/);
  expect(prove([START, ...FETCHED])).toThrow(/missing or cut short/);
  expect(prove([START, END])).toThrow(/@acme\/a@1\.0\.0 did not come from ours/);
  expect(prove([START, ...FETCHED, END], 'GET /P/R/@acme%2fa 200\n')).toThrow(
    /names .*a-1\.0\.0\.tgz, but the request log/,
  );
});
