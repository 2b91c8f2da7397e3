import path from 'node:path';
import { expect, test } from 'vitest';
import type { ProcessInfo } from '../os/index.ts';
import { ownedProcesses, unknownProcesses } from './ownership.ts';

const root = path.resolve('/tempRoot/s1');
const spawn = { owner: root, pid: 10, from: 100, to: 110 };
const entry = (pid: number, more: Partial<ProcessInfo>): ProcessInfo => ({
  pid,
  ppid: 1,
  startedAt: 105,
  command: 'x',
  ...more,
});
const owned = (table: ProcessInfo[], spawns: object[] = [{}], known: string[] = []) =>
  ownedProcesses(table, {
    root,
    tag: '1234',
    spawns: spawns.map((more) => ({ ...spawn, ...more })),
    known: new Set(known),
    clockSlackMs: 0,
  }).map(({ pid }) => pid);

test('a spawned process, its session and all its descendants are ours', () => {
  const table = [
    entry(13, { ppid: 12, leader: 13 }),
    entry(10, { leader: 10 }),
    entry(11, { leader: 10 }),
    entry(12, { ppid: 11, leader: 12 }),
  ];
  expect(owned(table).sort()).toEqual([10, 11, 12, 13]);
});

test('a marker counts for its own sandbox only', () => {
  expect(owned([entry(20, { marker: root }), entry(21, { marker: `${root}0` })], [])).toEqual([20]);
  expect(owned([entry(10, {})], [{ owner: `${root}0` }])).toEqual([]);
});

test('a stranger that got our pid is not ours, and neither is its family', () => {
  expect(
    owned([entry(10, { leader: 10, startedAt: 500 }), entry(11, { ppid: 10, leader: 10, startedAt: 600 })]),
  ).toEqual([]);
  expect(owned([entry(11, { leader: 10, startedAt: 600 })], [{ releasedAt: 200 }])).toEqual([]);
});

test('naming the sandbox on a command line proves nothing', () => {
  expect(owned([entry(30, { command: `tail -f ${root}/log`, leader: 30 })])).toEqual([]);
});

test("the pid of a dead parent proves nothing, since it may have been a stranger's", () => {
  expect(owned([entry(11, { ppid: 10, startedAt: 150 })])).toEqual([]);
});

test('a process stays ours after its parent has gone', () => {
  expect(owned([entry(40, {}), entry(41, {})], [], ['40@105', '41@7'])).toEqual([40]);
});

test('a tag counts for its own sandbox only', () => {
  expect(
    owned([entry(50, { tag: '1234' }), entry(51, { tag: '1235' }), entry(52, { tag: 'unlimited' })], []),
  ).toEqual([50]);
});

test("an unreadable process is never signalled, and is unknown unless it is plainly another user's", () => {
  const table = [10, 11, 12].map((pid) =>
    entry(pid, { startedAt: Number.NaN, unreadable: pid === 11 ? 'this user' : 'another user' }),
  );
  const claim = { root, tag: '1234', spawns: [spawn], known: new Set<string>(), clockSlackMs: 0 };
  expect([owned(table), unknownProcesses(table, claim).map(({ pid }) => pid)]).toEqual([[], [10, 11]]);
});
