import { describe, expect, test } from 'vitest';
import { parseDetails, parseLsof } from './darwin.ts';
import { parseListeners, parseStat } from './linux.ts';
import { posix } from './posix.ts';
import { windows } from './windows.ts';

describe('Linux', () => {
  const stat = (state: string) =>
    `42 (a) b (c) ${state} 7 40 41 0 -1 4194560 1 0 0 0 0 0 0 0 20 0 1 0 12345 100 1\n`;

  test('a name with brackets does not shift the fields', () => {
    expect(parseStat(stat('S'))).toEqual({
      pid: 42,
      ppid: 7,
      leader: 41,
      startedAt: 123_450,
      command: 'a) b (c',
    });
  });

  test('a zombie is no live process', () => {
    expect(parseStat(stat('Z'))).toBeUndefined();
  });

  test('a process whose first thread has ended lives on', () => {
    expect(parseStat(stat('Z').replace('20 0 1 0', '20 0 2 0'))).toMatchObject({ pid: 42 });
  });

  test('only listening sockets count', () => {
    const row = (state: string, inode: number) =>
      `   0: 0100007F:1F90 00000000:0000 ${state} 00000000:00000000 00:00000000 00000000  1000  0 ${inode} 1`;
    expect(
      parseListeners(['  sl  local_address rem_address   st', row('0A', 77), row('01', 78)].join('\n')),
    ).toEqual([['77', 8080]]);
  });

  test('a command line survives a shell', () => {
    expect(posix.commandLine(['a', '--b=c', "it's $x", ''])).toBe(`a --b=c 'it'\\''s $x' ''`);
  });
});

test('macOS: group, start and marker are read from ps', () => {
  const details = parseDetails(
    [
      '  501   500 S    Mon Jan  5 10:00:01 2026     node a.js HOME=/h PLATFORM_E2E_SANDBOX=/tmp/my site/s1 TZ=UTC',
      '  502   500 Z+   Mon Jan  5 10:00:02 2026     <defunct>',
      '    1     1 Ss   Thu Jan 15 09:00:00 2026     /sbin/launchd',
    ].join('\n'),
  );
  expect([...details]).toEqual([
    [501, { leader: 500, startedAt: Date.UTC(2026, 0, 5, 10, 0, 1), marker: '/tmp/my site/s1' }],
    [1, { leader: 1, startedAt: Date.UTC(2026, 0, 15, 9), marker: undefined }],
  ]);
});

test('macOS: ports are read from lsof', () => {
  expect([...parseLsof('p501\nf20\nn127.0.0.1:4800\nf21\nn[::1]:4801\np502\nf3\nn*:80\n')]).toEqual([
    [501, [4800, 4801]],
    [502, [80]],
  ]);
});

describe('Windows', () => {
  test('bins are .cmd files at the top of the prefix', () => {
    expect(windows.prefixLayout('C:\\p')).toEqual({ bin: 'C:\\p', modules: 'C:\\p\\node_modules' });
    expect(windows.binFileName('cli')).toBe('cli.cmd');
  });

  test('a shim quotes spaces, percent signs and a trailing backslash', () => {
    expect(windows.shim(['C:\\Program Files\\node.exe', '100% x\\'])).toContain(
      '\r\n@"C:\\Program Files\\node.exe" "100%% x\\\\" %*\r\n',
    );
  });
});
