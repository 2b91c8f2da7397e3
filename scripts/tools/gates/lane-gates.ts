// The gates on a lane's own output.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { firstCause } from '../../../drivers/lane/failures.ts';
import { namesIn, removeTree } from '../../../drivers/core/files.ts';
import { readJsonInput, writeJson } from '../../../drivers/core/json.ts';
import { count, describeIssues, tail } from '../../../drivers/core/text.ts';
import { BLOB_FOLDER, EVIDENCE_FILE, prepareOutDir, TIMELINE_FILE } from '../../report/out-dir.ts';
import { evidenceSchema } from '../../../drivers/lane/evidence-schema.ts';
import { writeViews } from '../../report/conclude.ts';
import { renderJobSummary } from '../../report/github.ts';
import { Terminal } from '../../report/terminal.ts';
import { timelineSchema, type Story } from '../../report/timeline.ts';
import { playwrightCli } from '../../playwright.ts';
import { findEvidence, readEvidence, type StoredEvidence } from './evidence.ts';
import { mergeShards } from './merge.ts';
import type { GateResult } from './result.ts';

/** Stage 6 alone, which must have run and held whatever became of the rest. */
export async function teardownGate(dir: string): Promise<GateResult> {
  const file = path.join(dir, EVIDENCE_FILE);
  const evidence = existsSync(file) ? await readEvidence(file) : undefined;
  const stage = evidence?.stages.find(({ name }) => name === 'teardown');
  const failures = (evidence?.failures ?? [])
    .filter(({ check }) => check?.startsWith('teardown.'))
    .map(({ message }) => message);
  const unknown = stage
    ? `Teardown is ${stage.status}, so it is not known what the lane left.`
    : `There is no evidence in ${dir}, so it is not known what the lane left.`;
  // One test runs teardown.servers, and it may be in another shard.
  const due =
    stage?.checks.filter(({ id, status }) => id !== 'teardown.servers' || status !== 'not-run') ?? [];
  // A slow teardown fails the lane, but has left nothing.
  const hasLeftNothing =
    (stage?.status === 'not-run' || stage?.budget?.exceeded) &&
    due.some(({ status }) => status !== 'not-applicable') &&
    due.every(({ status }) => ['passed', 'known', 'not-applicable'].includes(status));
  const known = stage?.status === 'known';
  return {
    problems:
      stage?.status === 'passed' || known || hasLeftNothing ? [] : failures.length ? failures : [unknown],
    summary: `The lane left nothing behind${known ? ' but what is on record as known' : ''}.`,
    table: [['check', 'status'], ...(stage?.checks ?? []).map(({ id, status }) => [id, status])],
  };
}

/** Returns why not, when the blob reports could not be made into one HTML report. */
export async function mergeReports(dirs: readonly string[], out: string): Promise<string | undefined> {
  const blobs = await mkdtemp(path.join(tmpdir(), 'platform-e2e-blobs-'));
  try {
    for (const [index, dir] of dirs.entries())
      for (const name of await namesIn(path.join(dir, BLOB_FOLDER)))
        await copyFile(path.join(dir, BLOB_FOLDER, name), path.join(blobs, `${index}-${name}`));
    if ((await namesIn(blobs)).length === 0) return undefined;
    const env = { PLAYWRIGHT_HTML_OUTPUT_DIR: path.join(out, 'report'), PLAYWRIGHT_HTML_OPEN: 'never' };
    const merge = async (...flags: string[]): Promise<string | undefined> => {
      const args = [playwrightCli(), 'merge-reports', '--reporter=html', ...flags, blobs];
      const { failed, stderr } = await execa(process.execPath, args, { env, cwd: blobs, reject: false });
      return failed ? (/^\w*Error: .*/m.exec(stderr)?.[0] ?? tail(stderr, 2)) : undefined;
    };
    let why = await merge();
    // Runners may check out into different folders. A config lets Playwright merge those, without the steps' source.
    if (why?.includes('different test directories')) {
      await writeFile(path.join(blobs, 'merge.config.cjs'), 'module.exports = {};');
      why = await merge('--config=merge.config.cjs');
    }
    return why === undefined ? undefined : `The blob reports could not be merged: ${why}`;
  } finally {
    await removeTree(blobs);
  }
}

async function readStories(dir: string): Promise<Story[]> {
  const file = path.join(dir, TIMELINE_FILE);
  const stories = existsSync(file) ? (await readJsonInput(file, timelineSchema)).stories : [];
  // A shard's traces stay behind. Playwright's merged report has copies.
  return stories.map((story) => ({ ...story, trace: undefined }));
}

/** Writes the page and the JUnit file of a merged lane, and returns its part of the job summary. */
async function reportMerged(merged: StoredEvidence, dirs: readonly string[], out: string): Promise<string> {
  // The gate itself needs fewer fields than a report does, and must not fail for want of the others.
  const { data: evidence, error } = evidenceSchema.safeParse(merged);
  if (!evidence) {
    const warning = `${out} gets no page and no JUnit file: ${describeIssues(error)}.`;
    new Terminal(process.stderr).line(['yellow', warning]);
    return '';
  }
  await writeViews(out, evidence, (await Promise.all(dirs.map(readStories))).flat());
  return renderJobSummary(evidence);
}

export interface MergeFlags {
  shards: number;
  laneId: string[];
  out: string;
}

/** The lanes are named, since one whose every shard is missing would not be missed otherwise. */
export async function mergeGate(dir: string, flags: MergeFlags): Promise<GateResult> {
  const { shards: total, laneId: ids, out } = flags;
  const found = (await findEvidence(dir)).filter(
    (one) => !path.relative(dir, one.dir).split(path.sep).includes('previous') && !one.evidence.shards,
  );
  const result: GateResult = {
    problems: [],
    summary: `${count(ids.length, 'lane')} passed, in ${count(total, 'shard')} each.`,
    table: [['lane', 'shards', 'tests', 'verdict']],
  };
  await mkdir(out, { recursive: true });
  for (const id of ids) {
    const own = found.filter(({ evidence }) => (evidence.laneId ?? evidence.lane) === id);
    const [one, ...others] = own.map(({ evidence }) => evidence);
    const merged = one && mergeShards([one, ...others], total);
    const messages = merged?.failures.map(({ message }) => message) ?? ['No shard left evidence.'];
    if (merged) {
      messages.unshift(...messages.splice(firstCause(merged.failures) ?? 0, 1));
      const dirs = own.map((shard) => shard.dir);
      const folder = await prepareOutDir(path.join(out, id.replaceAll('/', '-')));
      await writeJson(path.join(folder, EVIDENCE_FILE), merged);
      const unmerged = await mergeReports(dirs, folder);
      result.markdown = (result.markdown ?? '') + (await reportMerged(merged, dirs, folder));
      if (unmerged) messages.push(unmerged);
      if (merged.verdict !== 'passed' && messages.length === 0)
        messages.push(`A shard is ${merged.verdict}.`);
    }
    result.problems.push(...messages.map((message) => `${id}: ${message}`));
    const { tests = [], verdict = 'failed' } = merged ?? {};
    result.table.push([id, `${own.length} of ${total}`, String(tests.length), verdict]);
  }
  return result;
}
