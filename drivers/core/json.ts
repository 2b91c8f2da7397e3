import { randomBytes } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import type { z } from 'zod';
import { hasCode, errorMessage, UsageError } from './errors.ts';
import { describeIssues, tail } from './text.ts';

/** Decodes what a program wrote. A BOM is dropped, and bytes that are not UTF-8 become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Decodes what a user wrote. It must be UTF-8, with or without a BOM. */
export function decodeUserText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(
      `${file}: not UTF-8 text.`,
      'Save it as UTF-8. In Windows PowerShell, ">" writes UTF-16.',
    );
  }
}

async function readIfPresent(file: string): Promise<Buffer | undefined> {
  try {
    return await readFile(file);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw error;
  }
}

/** Reads a file that a program wrote, and may still be writing. */
export async function readOutputIfPresent(file: string): Promise<string | undefined> {
  const bytes = await readIfPresent(file);
  return bytes && decodeText(bytes);
}

/** Reads a file that a user wrote. */
export async function readTextIfPresent(file: string): Promise<string | undefined> {
  const bytes = await readIfPresent(file);
  return bytes && decodeUserText(bytes, file);
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; why: string };

export function parseJson<T>(text: string, schema: z.ZodType<T>): Parsed<T> {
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
  const lines = ((await readOutputIfPresent(file)) ?? '').split('\n').slice(0, -1);
  return lines.map((line) => schema.parse(JSON.parse(line)));
}

/** Atomic: a reader sees the old file or the new one. */
export async function writeJson(file: string, value: unknown): Promise<void> {
  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  await writeFile(temporary, `${JSON.stringify(value, null, 2)}\n`);
  await rename(temporary, file);
}
