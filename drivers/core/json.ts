import { randomBytes } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { z } from 'zod';
import { hasCode, errorMessage, UsageError } from './errors.ts';
import { isTooDeep, TOO_DEEP } from './nesting.ts';
import { describeIssues, tail } from './text.ts';

/** The WHATWG "decode": UTF-8, or what a byte order mark says, as in the UTF-16 that Windows PowerShell writes. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export async function readTextIfPresent(file: string): Promise<string | undefined> {
  try {
    return decodeText(await readFile(file));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw error;
  }
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; why: string };

export function parseJson<T>(text: string, schema: z.ZodType<T>): Parsed<T> {
  if (isTooDeep(text)) return { ok: false, why: TOO_DEEP };
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    const why = errorMessage(error).replace(/\s+/g, ' ');
    return { ok: false, why: text.trim() ? `not valid JSON (${why})` : 'empty' };
  }
  const result = schema.safeParse(data);
  return result.success ? { ok: true, value: result.data } : { ok: false, why: describeIssues(result.error) };
}

/** The lines around a syntax error, with a mark at its place. */
async function showSyntaxError(text: string): Promise<string | undefined> {
  // Loaded late, since it takes longer than reading any config.
  const { default: parse, JSONError } = await import('parse-json');
  try {
    parse(text);
  } catch (error) {
    if (error instanceof JSONError && error.rawCodeFrame) return tail(error.rawCodeFrame);
  }
  return undefined;
}

/** Reads a JSON file that a user wrote. Whatever is wrong with it is a usage error that names file and field. */
export async function readJsonInput<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readTextIfPresent(file);
  if (text === undefined) throw new UsageError(`${file}: no such file.`);
  const parsed = parseJson(text, schema);
  if (parsed.ok) return parsed.value;
  throw new UsageError(`${file}: ${parsed.why}.`, undefined, { seen: await showSyntaxError(text) });
}

/** The complete lines of a JSON Lines file. A last line without its newline is still being written. */
export async function readJsonLines<T>(file: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = ((await readTextIfPresent(file)) ?? '').split('\n').slice(0, -1);
  return lines.map((line) => schema.parse(JSON.parse(line)));
}

/** Atomic: a reader sees the old file or the new one. */
export async function writeJson(file: string, value: unknown): Promise<void> {
  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  await writeFile(temporary, `${JSON.stringify(value, null, 2)}\n`);
  await rename(temporary, file);
}
