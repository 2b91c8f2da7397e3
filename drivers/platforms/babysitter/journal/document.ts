import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { hasCode, errorMessage } from '../../../core/errors.ts';
import { decodeText, parseJson } from '../../../core/json.ts';
import type { Fields, Rule } from './event.ts';

const MB = 1024 * 1024;
export const EVENT_LIMIT_MB = 16;
/** For tasks, results and the state cache, which has an entry for every effect. */
const FILE_LIMIT_MB = 64;

// Not z.record, which would copy the object and drop a "__proto__" key that the checksum covers.
const objectSchema = z.custom<Fields>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  'not a JSON object',
);

export type Document<T = Fields> = { ok: true; fields: T } | { ok: false; rule: Rule; message: string };

/** Reads a JSON object from a run. */
export function readDocument(runDir: string, file: string, limitMb = FILE_LIMIT_MB): Document {
  return read(runDir, file, objectSchema, limitMb);
}

/** Reads a file that may hold any JSON value, such as a run's inputs or output. */
export function readValue(runDir: string, file: string): Document<unknown> {
  return read(runDir, file, z.unknown(), FILE_LIMIT_MB);
}

/** Synchronous, which is several times faster for thousands of small files. */
function read<T>(runDir: string, file: string, schema: z.ZodType<T>, limitMb: number): Document<T> {
  let descriptor: number | undefined;
  try {
    // Without blocking, or a named pipe would hold the validator for good.
    descriptor = openSync(path.join(runDir, file), constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return { ok: false, rule: 'readable', message: 'it is not a regular file' };
    if (stats.size > limitMb * MB) {
      const message = `the file has ${Math.ceil(stats.size / MB)} MB, over the limit of ${limitMb} MB`;
      return { ok: false, rule: 'size', message };
    }
    const parsed = parseJson(decodeText(readFileSync(descriptor)), schema);
    return parsed.ok
      ? { ok: true, fields: parsed.value }
      : { ok: false, rule: 'readable', message: `the file is ${parsed.why}` };
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR')
      ? { ok: false, rule: 'missing-file', message: 'the file does not exist' }
      : { ok: false, rule: 'readable', message: `the file cannot be read: ${errorMessage(error)}` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
