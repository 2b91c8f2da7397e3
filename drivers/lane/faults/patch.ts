import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../core/errors.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import { excerpt } from '../../core/text.ts';
import type { Patch } from './schema.ts';

function patched(
  { package: name, file, find, replace = '', content, merge }: Patch,
  text?: string,
): string | undefined {
  const refuse = (why: string): UsageError =>
    new UsageError(`The patch of ${name ? `${name}/` : ''}${file} does not apply: ${why}.`);
  if (content !== undefined) return content;
  if (text === undefined) throw refuse('there is no such file');
  if (merge) {
    const json = parseJson(text, z.looseObject({}));
    if (!json.ok) throw refuse(`the file is ${json.why}`);
    return JSON.stringify({ ...json.value, ...merge }, null, 2);
  }
  if (find === undefined) return undefined;
  // A checkout on Windows has other line ends than the patch.
  const parts = text.replaceAll('\r\n', '\n').split(find.replaceAll('\r\n', '\n'));
  if (parts.length !== 2) throw refuse(`${excerpt(find, 60)} occurs ${parts.length - 1} times, not once`);
  return parts.join(replace);
}

/** Replaces the file rather than writing into it, since a copy may share it with its original. */
export async function applyPatch(dir: string, patch: Patch): Promise<void> {
  const file = path.join(dir, patch.file);
  const text = patched(patch, await readTextIfPresent(file));
  const mode = (await stat(file).catch(() => undefined))?.mode;
  await rm(file, { force: true });
  if (text === undefined) return;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, text, { mode });
}
