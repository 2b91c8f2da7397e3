// Says where two JSON values differ, however large they are.
import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../../core/text.ts';

const SHOWN = 300;
const MOST_NAMED = 10;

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

function findDifferences(expected: unknown, seen: unknown, path = ''): [Difference, ...Difference[]] {
  const [wanted, held] = [listMembers(expected, path), listMembers(seen, path)];
  const comparable =
    wanted.size > 0 && typeof seen === 'object' && seen && Array.isArray(seen) === Array.isArray(expected);
  const [first, ...others] = [...new Set(comparable ? [...wanted.keys(), ...held.keys()] : [])]
    .filter((key) => !isDeepStrictEqual(wanted.get(key), held.get(key)))
    .flatMap((key) => findDifferences(wanted.get(key), held.get(key), key));
  return [first ?? { path, expected, seen }, ...others];
}

function findPaths(value: unknown, text: string, path = ''): string[] {
  if (value === text) return [path];
  return [...listMembers(value, path)].flatMap(([inner, member]) => findPaths(member, text, inner));
}

/** A clause about each difference. None names a value, so that they are the same from run to run. */
export function describeDifferences(expected: unknown, seen: unknown, root = 'output'): string[] {
  const name = (path: string): string => (path ? `${root}${path}` : 'the whole of it');
  const describe = (one: Difference): string => {
    const [home] = typeof one.seen === 'string' && one.seen ? findPaths(expected, one.seen) : [];
    if (home !== undefined) return `${name(one.path)} holds what belongs in ${name(home)}`;
    if (one.seen === undefined) return `${name(one.path)} is missing`;
    return `${name(one.path)} ${one.expected === undefined ? 'should not be there' : 'differs'}`;
  };
  const all = findDifferences(expected, seen);
  const more = all.length > MOST_NAMED ? [`it differs in ${all.length} places`] : [];
  return [...all.slice(0, MOST_NAMED).map(describe), ...more];
}

/** Both values as JSON. Long ones are cut to where they first differ. */
export function showDifference(expected: unknown, seen: unknown): { expected: string; seen: string } {
  const toJson = (value: unknown): string => (value === undefined ? 'nothing' : JSON.stringify(value));
  const whole = { expected: toJson(expected), seen: toJson(seen) };
  if (Math.max(whole.expected.length, whole.seen.length) <= SHOWN) return whole;
  const [first] = findDifferences(expected, seen);
  const [wanted, held] = [toJson(first.expected), toJson(first.seen)];
  let same = 0;
  while (same < wanted.length && wanted[same] === held[same]) same++;
  const from = Math.max(0, same - SHOWN / 10);
  const cut = (text: string): string =>
    `${first.path && `${first.path} is `}${from > 0 ? '…' : ''}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? '…' : ''}`;
  return { expected: cut(wanted), seen: cut(held) };
}
