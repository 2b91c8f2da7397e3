import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { namesIn } from '../../core/files.ts';

/** One thing that npm went for. */
const retrievalSchema = z.object({
  /** A URL without its query, which may be signed, or a `file:` path. */
  source: z.string(),
  /** The folder that a tarball was meant for, where the log names it. */
  folder: z.string().optional(),
  /** Absent when the line shows only that npm looked in its cache first. */
  status: z.number().optional(),
});
export type Retrieval = z.infer<typeof retrievalSchema>;

export const npmLogSchema = z.object({
  retrievals: z.array(retrievalSchema),
  /** How many installs were logged from start to end. */
  installs: z.number(),
  /** npm stops logging at 250,000 lines, and a killed npm stops sooner. */
  cutShort: z.boolean(),
});
export type NpmLog = z.infer<typeof npmLogSchema>;

const FETCH_LINE = /^\d+ http fetch \w+ (\d+) (\S+)/gm;
const CACHE_LINE = /^\d+ http cache (?:(@?[^@\s:]+)@)?(.+) \d+ms/gm;
/** npm 10.8 has no cache line, and its fetch line names the URL after any redirect. This one has what was asked for. */
const TARBALL_LINE = /^\d+ silly tarball no local data for (?:(@?[^@\s:]+)@)?(.+)\. Extracting by manifest/gm;

/** A URL or path as people write it: npm spells a scope's slash both as "%2f" and as "/". */
export function decodeUrl(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

function tidy(source: string): string {
  return decodeUrl(
    source.startsWith('file:') ? source : source.replace(/\?.*/, '').replace(/\/\/[^/]*@/, '//'),
  );
}

/** Takes one text for each npm process. */
export function parseLogs(texts: readonly string[]): NpmLog {
  const installs = texts.filter((text) => /^\d+ verbose title npm (i|install|add|ci)\b/m.test(text));
  const ended = installs.filter((text) => /^\d+ verbose exit /m.test(text));
  const all = texts.join('\n');
  const fetched = [...all.matchAll(FETCH_LINE)].map(([, status, source = '']) => ({
    source,
    status: Number(status),
  }));
  const cached = [...all.matchAll(CACHE_LINE), ...all.matchAll(TARBALL_LINE)].map(
    ([, folder, source = '']) => ({ source, folder }),
  );
  const retrievals = [...fetched, ...cached].map((one) => ({ ...one, source: tidy(one.source) }));
  return { retrievals, installs: ended.length, cutShort: ended.length < installs.length };
}

/** A process's log goes on in files that differ in their last number. */
export async function readLogTexts(dir: string): Promise<string[]> {
  const byProcess = new Map<string, string>();
  for (const name of await namesIn(dir)) {
    const key = name.replace(/-\d+\.log$/, '');
    byProcess.set(key, (byProcess.get(key) ?? '') + (await readFile(path.join(dir, name), 'utf8')));
  }
  return [...byProcess.values()];
}
