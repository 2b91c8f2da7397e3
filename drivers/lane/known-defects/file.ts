// Reads the file of known defects, and adds to it without disturbing what people wrote.
import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { access, mkdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import lockfile from 'proper-lockfile';
import type { LaneConfig } from '../../config/schema.ts';
import { errorMessage, UsageError } from '../../core/errors.ts';
import { isDirectory } from '../../core/files.ts';
import { readJsonInput, readTextIfPresent } from '../../core/json.ts';
import { isUntouched, proposeDefects, type DefectRecord, type Sighting } from './judge.ts';
import { knownDefectsSchema, type KnownDefect } from './schema.ts';

const EMPTY = `${JSON.stringify({ schemaVersion: 1, defects: [] }, null, 2)}\n`;

async function readDefects(file: string, adopting: boolean): Promise<KnownDefect[]> {
  if (await isDirectory(file)) throw new UsageError(`${file} is a folder, and not a file of known defects.`);
  const text = await readTextIfPresent(file);
  if (adopting && !text?.trim()) return [];
  if (text === undefined)
    throw new UsageError(`${file}: no such file.`, 'Correct the path, or add --adopt to make the file.');
  // Writing it back would lose each character that could not be decoded.
  if (adopting && text.includes('\ufffd') && !isUtf8(await readFile(file)))
    throw new UsageError(`${file} is not in UTF-8, so --adopt would garble it.`, 'Save it as UTF-8.');
  return (await readJsonInput(file, knownDefectsSchema)).defects;
}

/** Said before a run, which may take minutes. */
async function requireWritable(file: string): Promise<void> {
  let dir = path.dirname(file);
  while (!existsSync(dir)) dir = path.dirname(dir);
  try {
    if (!(await isDirectory(dir))) throw new Error(`${dir} is not a folder`);
    await access(dir, constants.W_OK);
    if (existsSync(file)) await access(file, constants.W_OK);
  } catch (error) {
    throw new UsageError(`--adopt: cannot write to ${file} (${errorMessage(error)}).`);
  }
}

/** The record of a lane, if its config names one. Under `adopting`, the file need not be there yet. */
export async function readDefectRecord(
  lane: string,
  { knownDefects: file, agent }: Pick<LaneConfig, 'knownDefects' | 'agent'>,
  adopting = false,
): Promise<DefectRecord | undefined> {
  if (file === undefined) {
    if (!adopting) return undefined;
    throw new UsageError(
      '--adopt needs a file.',
      'Add --known-defects FILE, or "knownDefects" to the config.',
    );
  }
  if (adopting) await requireWritable(file);
  const relative = path.relative(process.cwd(), file);
  return {
    file: relative.startsWith('..') ? file : relative,
    defects: await readDefects(file, adopting),
    lane,
    harness: agent.harness?.id,
    os: process.platform,
    today: new Date().toISOString().slice(0, 10),
  };
}

/** Edits the text in place, so that the order of fields, the indentation and the line ends stay. */
function edit(text: string, index: number, defect: KnownDefect | undefined): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: !indent.startsWith('\t'),
    tabSize: indent.length,
    keepLines: false,
  };
  return applyEdits(text, modify(text, ['defects', index], defect, { formattingOptions }));
}

export interface Adoption {
  record: DefectRecord;
  added: number;
  removed: number;
}

/** Adds an entry for each failure that has none, and removes those of `fixed` that no person has touched. Atomic. */
export async function adoptDefects(
  record: DefectRecord,
  failures: readonly Sighting[],
  fixed: readonly KnownDefect[] = [],
): Promise<Adoption> {
  const file = await realpath(record.file).catch(() => path.resolve(record.file));
  await mkdir(path.dirname(file), { recursive: true });
  // Shards may adopt side by side, and a person may have edited the file during the run.
  const release = await lockfile.lock(file, { realpath: false, retries: { retries: 8, minTimeout: 50 } });
  try {
    const before = await readDefects(file, true);
    const isGone = (one: KnownDefect): boolean =>
      isUntouched(one) && fixed.some((other) => isDeepStrictEqual(one, other));
    const kept = before.filter((one) => !isGone(one));
    const added = proposeDefects({ ...record, defects: kept }, failures);
    const stored = await readTextIfPresent(file);
    let text = stored?.trim() ? stored : EMPTY;
    for (const [index, one] of [...before.entries()].reverse())
      if (isGone(one)) text = edit(text, index, undefined);
    for (const one of added.toSorted((a, b) => a.test.localeCompare(b.test, 'en')))
      text = edit(text, -1, one);
    if (text !== stored) {
      const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
      await writeFile(temporary, text, { mode: stored === undefined ? undefined : (await stat(file)).mode });
      await rename(temporary, file);
    }
    const defects = [...kept, ...added];
    return { record: { ...record, defects }, added: added.length, removed: before.length - kept.length };
  } finally {
    await release();
  }
}
