// Says where two JSON values differ, however large they are.
import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../../core/text.ts';

const SHOWN = 300;

interface Difference {
  path: string;
  expected: unknown;
  seen: unknown;
}

function listMembers(value: unknown, path: string): Map<string, unknown> {
  const entries = typeof value === 'object' && value ? Object.entries(value) : [];
  const step = (key: string): string => (Array.isArray(value) ? `[${key}]` : `.${excerpt(key, 40, false)}`);
  return new Map(entries.map(([key, member]) => [path + step(key), member]));
}

function findDifference(expected: unknown, seen: unknown, path = ''): Difference {
  const [wanted, held] = [listMembers(expected, path), listMembers(seen, path)];
  const comparable =
    wanted.size > 0 && typeof seen === 'object' && seen && Array.isArray(seen) === Array.isArray(expected);
  const inner = [...wanted.keys(), ...held.keys()].find(
    (key) => !isDeepStrictEqual(wanted.get(key), held.get(key)),
  );
  return comparable && inner
    ? findDifference(wanted.get(inner), held.get(inner), inner)
    : { path, expected, seen };
}

function findPaths(value: unknown, text: string, path = ''): string[] {
  if (value === text) return [path];
  return [...listMembers(value, path)].flatMap(([inner, member]) => findPaths(member, text, inner));
}

/** A clause about the first difference. It names no value, so that it is the same from run to run. */
export function describeDifference(expected: unknown, seen: unknown): string {
  const first = findDifference(expected, seen);
  const name = (path: string): string => (path ? `output${path}` : 'the whole of it');
  const [home] = typeof first.seen === 'string' && first.seen ? findPaths(expected, first.seen) : [];
  if (home !== undefined) return `${name(first.path)} holds what belongs in ${name(home)}`;
  if (first.seen === undefined) return `${name(first.path)} is missing`;
  return `${name(first.path)} ${first.expected === undefined ? 'should not be there' : 'differs'}`;
}

/** Both values as JSON. Long ones are cut to where they first differ. */
export function showDifference(expected: unknown, seen: unknown): { expected: string; seen: string } {
  const toJson = (value: unknown): string => (value === undefined ? 'nothing' : JSON.stringify(value));
  const whole = { expected: toJson(expected), seen: toJson(seen) };
  if (Math.max(whole.expected.length, whole.seen.length) <= SHOWN) return whole;
  const first = findDifference(expected, seen);
  const [wanted, held] = [toJson(first.expected), toJson(first.seen)];
  let same = 0;
  while (same < wanted.length && wanted[same] === held[same]) same++;
  const from = Math.max(0, same - SHOWN / 10);
  const cut = (text: string): string =>
    `${first.path && `${first.path} is `}${from > 0 ? '…' : ''}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? '…' : ''}`;
  return { expected: cut(wanted), seen: cut(held) };
}
