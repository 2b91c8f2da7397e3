import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../testing/files.ts';
import { chmodSync } from 'node:fs';
import { readShim, skipShim, writeShim } from './windows-shims.ts';

/** The lines of npm's shim that say what it starts. */
const npmShim = (interpreter: string, flags = '', variables = '') =>
  [
    `CALL :find_dp0\r\n${variables}`,
    `IF EXIST "%dp0%\\${interpreter}.exe" (`,
    `  SET "_prog=%dp0%\\${interpreter}.exe"`,
    ') ELSE (',
    `  SET "_prog=${interpreter}"`,
    ')',
    `endLocal & title %COMSPEC% & "%_prog%" ${flags} "%dp0%\\node_modules\\my cli\\bin.js" %*\r\n`,
  ].join('\r\n');

test("npm's shim starts the script with the interpreter beside it, or else with the one on PATH", () => {
  const dir = writeFiles(tempDir(), { 'node.exe': '' });
  const script = path.join(dir, 'node_modules', 'my cli', 'bin.js');
  expect(readShim(npmShim('node', '--a --b'), dir)).toEqual([
    path.join(dir, 'node.exe'),
    '--a',
    '--b',
    script,
  ]);
  expect(readShim(npmShim('bun'), dir)).toEqual(['bun', script]);
});

test("npm's shim of a program starts that program", () => {
  expect(readShim('CALL :find_dp0\r\n"%dp0%\\a\\b.exe"   %*\r\n', '.')).toEqual([path.resolve('a', 'b.exe')]);
});

test.each([
  ['sets a variable', npmShim('node', '', '@SET A=1\r\n')],
  ['goes on afterwards', `${npmShim('node')}echo done\r\n`],
  ['is for a script with no first line', 'CALL :find_dp0\r\n"%dp0%\\a.js"   %*\r\n'],
])('a shim that %s is left to cmd.exe', (_, text) => {
  expect(readShim(text, '.')).toBeUndefined();
});

function batchFile(text: string) {
  const cwd = writeFiles(tempDir(), { 'a.cmd': text });
  chmodSync(path.join(cwd, 'a.cmd'), 0o755);
  return { cwd, env: { Path: cwd } };
}

test('our own shim is skipped, whether it is named by its path or found on Path', () => {
  const place = batchFile(writeShim(['node', '50% "a"']));
  for (const name of ['a.cmd', './a.cmd'])
    expect(skipShim([name, 'b\nc'], place)).toEqual(['node', '50% "a"', 'b\nc']);
});

test('any other batch file is run as it is, unless it would lose half of an argument', () => {
  const place = batchFile('@echo %*');
  expect(skipShim(['a.cmd', 'b & c'], place)).toEqual(['a.cmd', 'b & c']);
  expect(() => skipShim(['a.cmd', 'b\rc'], place)).toThrow('cannot pass it an argument with a line break');
  expect(() => skipShim(['./absent'], place)).toThrow('Could not start ./absent');
});
