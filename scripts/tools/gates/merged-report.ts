import { existsSync } from 'node:fs';
import path from 'node:path';
import { evidenceSchema } from '../../../drivers/lane/evidence-schema.ts';
import { readJsonInput } from '../../../drivers/core/json.ts';
import { describeIssues } from '../../../drivers/core/text.ts';
import { TIMELINE_FILE } from '../../report/out-dir.ts';
import { writeViews } from '../../report/conclude.ts';
import { renderJobSummary } from '../../report/github.ts';
import { Terminal } from '../../report/terminal.ts';
import { timelineSchema, type Story } from '../../report/timeline.ts';
import type { StoredEvidence } from './evidence.ts';

async function storiesIn(dir: string): Promise<Story[]> {
  const file = path.join(dir, TIMELINE_FILE);
  const stories = existsSync(file) ? (await readJsonInput(file, timelineSchema)).stories : [];
  // A shard's traces stay behind. Playwright's merged report has copies.
  return stories.map((story) => ({ ...story, trace: undefined }));
}

/** Writes the page and the JUnit file of a merged lane, and returns its part of the job summary. */
export async function reportMerged(
  merged: StoredEvidence,
  shardDirs: readonly string[],
  out: string,
): Promise<string> {
  // The gate itself needs fewer fields than a report does, and must not fail for want of the others.
  const { data: evidence, error } = evidenceSchema.safeParse(merged);
  if (!evidence) {
    new Terminal(process.stderr).line([
      'yellow',
      `${out} gets no page and no JUnit file: ${describeIssues(error)}.`,
    ]);
    return '';
  }
  await writeViews(out, evidence, (await Promise.all(shardDirs.map(storiesIn))).flat());
  return renderJobSummary(evidence);
}
