import { randomBytes } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import type { z } from 'zod';
import { hasCode, errorMessage, UsageError } from './errors.ts';
import { describeIssues } from './text.ts';

const utf8 = new TextDecoder();

/** Decodes a file as editors save it: UTF-8 with or without a BOM, or the UTF-16 of PowerShell's `>`. */
export function decodeText(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return (
    mark === 0xfffe || mark === 0xfeff ? new TextDecoder(mark === 0xfffe ? 'utf-16le' : 'utf-16be') : utf8
  ).decode(bytes);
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
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    return { ok: false, why: text.trim() ? `not valid JSON (${syntaxMessage(text, error)})` : 'empty' };
  }
  const result = schema.safeParse(data);
  return result.success ? { ok: true, value: result.data } : { ok: false, why: describeIssues(result.error) };
}

function syntaxMessage(text: string, error: unknown): string {
  return errorMessage(error)
    .replace(/\s+/g, ' ')
    .replace(
      /at position (\d+).*/,
      (_, at: string) => `at line ${text.slice(0, Number(at)).split('\n').length}`,
    );
}

/** Reads a file that a user wrote. Whatever is wrong with it is a usage error that names file and field. */
export async function readJsonInput<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readTextIfPresent(file);
  if (text === undefined) throw new UsageError(`${file}: no such file.`);
  const parsed = parseJson(text, schema);
  if (!parsed.ok) throw new UsageError(`${file}: ${parsed.why}.`);
  return parsed.value;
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
