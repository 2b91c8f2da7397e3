import { stripVTControlCharacters } from 'node:util';
import type { z } from 'zod';
import { redact } from './redact.ts';

/** Text from the platform must not be able to move the cursor or recolour a terminal. */
export function printable(text: string): string {
  return redact(stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ''));
}

/** The start of a text, quoted on one line. Redacted first, since half a secret would not be recognised. */
export function excerpt(text: string, limit = 200, quoted = true): string {
  const trimmed = redact(text).trim();
  const start = trimmed.length > limit ? `${trimmed.slice(0, limit)}…` : trimmed;
  return quoted ? JSON.stringify(start) : start;
}

/** Two unequal texts, quoted from just before they part. Excerpts of them could look alike. */
export function contrast(expected: string, seen: string, limit = 200): { expected: string; seen: string } {
  const [one, other] = [redact(expected), redact(seen)];
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  const from = same < limit ? 0 : same - limit / 4;
  const quote = (text: string): string =>
    JSON.stringify(
      `${from ? '…' : ''}${text.slice(from, from + limit)}${text.length > from + limit ? '…' : ''}`,
    );
  return { expected: quote(one), seen: quote(other) };
}

export function tail(text: string, lines = 8): string {
  return printable(text)
    .split('\n')
    .filter((line) => line.trim())
    .slice(-lines)
    .map((line) => (line.length > 300 ? `${line.slice(0, 300)}…` : line))
    .join('\n');
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n} ${n === 1 ? noun : plural}`;
}

export function list(items: readonly string[], separator = ', ', limit = 10): string {
  const more = items.length > limit ? [`and ${items.length - limit} more`] : [];
  return [...items.slice(0, limit), ...more].join(separator);
}

export function describeIssues(error: z.ZodError): string {
  const issues = error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${[...issue.path, key].join('.')}: unknown field`)
      : [[issue.path.join('.'), issue.message].filter(Boolean).join(': ')],
  );
  return list(issues, '; ', 5);
}

/** A glob that matches exactly this path. */
export function literalGlob(file: string): string {
  return file.replace(/[*?[\]{}()!+@|^$]/g, '\\$&');
}

/** A copy of a JSON value with every string changed. `key` is the field that holds it, or holds its list. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string, key = ''): T {
  if (typeof value === 'string') return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change, key)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, mapStrings(item, change, name)]),
  ) as T;
}

const PLACEHOLDER = /\{(\w+)\}/g;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name]) => name ?? '');
}

/** One pass, so a value that holds braces stays as it is. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}

/** One line, with a single space wherever there was white space. */
export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();
