import { expect, test } from 'vitest';
import { judgeExit } from './bin-start.ts';

const uncaught = (line: string, error: string) =>
  `cli.js:3\n${line}\n^\n\n${error}\n    at x\n\nNode.js v22.1.0\n`;

test.each([
  [0, 'Usage: tool', 'answered'],
  [0, ' \n', 'broken'],
  [1, '', 'broken'],
  [2, '', 'broken'],
  [2, 'tool: no such verb', 'refused'],
  [1, 'Error: API_URL is required', 'refused'],
  [1, 'the database is on fire', 'broken'],
  [1, "Fatal: Cannot find module 'x'\nUsage: tool", 'broken'],
  [2, 'tool: 1: Syntax error: "(" unexpected', 'broken'],
  [127, "env: 'bun': No such file or directory", 'broken'],
  [null, 'Usage: tool', 'broken'],
  [1, uncaught('parse()', "TypeError [ERR_PARSE_ARGS_UNKNOWN_OPTION]: Unknown option '--help'"), 'refused'],
  [1, uncaught('listen(80)', 'Error: listen EADDRINUSE: address already in use'), 'refused'],
  [1, uncaught("if (has('--help')) usage();", 'ReferenceError: has is not defined'), 'broken'],
  [
    1,
    uncaught('join(dir)', 'TypeError [ERR_INVALID_ARG_TYPE]: The "path" argument must be of type string'),
    'broken',
  ],
  [1, uncaught('import', 'TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts"'), 'broken'],
  [1, uncaught("require('x')", 'ReferenceError: require is not defined in ES module scope'), 'broken'],
])('a bin that exits with %s and says %j is %s', (code, stderr, kind) => {
  expect(judgeExit({ code, signal: code === null ? 'SIGSEGV' : null, stdout: '', stderr }).kind).toBe(kind);
});
