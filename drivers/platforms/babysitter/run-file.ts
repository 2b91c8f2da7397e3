import path from 'node:path';
import type { z } from 'zod';
import { CheckFailure } from '../../core/errors.ts';
import { parseJson, readOutputIfPresent } from '../../core/json.ts';

/** Reads a file that the platform refers to by its path in a run directory. */
export async function readRunFile<T>(runDir: string, ref: string, schema: z.ZodType<T>): Promise<T> {
  const text = await readOutputIfPresent(path.resolve(runDir, ref));
  if (text === undefined) throw new CheckFailure(`The run refers to ${ref}, which does not exist.`);
  const parsed = parseJson(text, schema);
  if (!parsed.ok) throw new CheckFailure(`The run's ${ref} cannot be read: ${parsed.why}.`);
  return parsed.value;
}
