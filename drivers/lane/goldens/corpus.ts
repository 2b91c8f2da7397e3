// A folder of goldens, and the manifest that says where each came from.
import { existsSync } from 'node:fs';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import { z } from 'zod';
import type { Revision } from '../../install/source/revision.ts';
import { isCi } from '../../config/resolve.ts';
import { Blocked, UsageError } from '../../core/errors.ts';
import { namesIn, sha256 } from '../../core/files.ts';
import { readJsonInput, writeJson } from '../../core/json.ts';
import { resolveCommit, runGit } from '../../core/git.ts';
import { excerpt, tail } from '../../core/text.ts';
import { HOW_TO_UPDATE, readGolden, render, type Golden } from './golden.ts';

export const EXTENSION = '.yml';
/** Waits up to 30 s for the other workers' writes. */
const LOCK_WAIT = { retries: 600, minTimeout: 50, maxTimeout: 50 };

const entrySchema = z.strictObject({
  /** Null when the installed packages name none. */
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/i, 'must be a commit hash')
    .nullable(),
  dirty: z.boolean(),
  /** Of the golden's meaning, so line ends and a formatter do not change it. */
  sha256: z.string(),
});
type Entry = z.infer<typeof entrySchema>;

const manifestSchema = z.strictObject({
  schemaVersion: z.literal(1),
  goldens: z.record(z.string(), entrySchema),
});

export interface Corpus {
  dir: string;
  cutoff?: string;
  /** A folder in the repository whose history the cut-off is in. */
  repo: string;
}

const manifestFile = ({ dir }: Corpus): string => path.join(dir, 'manifest.json');
export const hashGolden = (golden: Golden): string => sha256(render(golden));

export async function readEntries(corpus: Corpus): Promise<Map<string, Entry>> {
  const file = manifestFile(corpus);
  return new Map(Object.entries(existsSync(file) ? (await readJsonInput(file, manifestSchema)).goldens : {}));
}

/** Whether `commit` is the cut-off or one of its ancestors. A shallow clone that cannot tell blocks the lane. */
async function isAncestor(repo: string, commit: string, cutoff: string): Promise<boolean> {
  const shallow = await runGit(repo, ['rev-parse', '--is-shallow-repository']);
  if (shallow.exitCode !== 0)
    throw new Blocked(
      `goldens.cutoff cannot be checked: ${tail(shallow.stderr, 1) || 'git does not run'}.`,
      `Install git, and run with ${repo} in a clone of the platform.`,
    );
  const limit = await resolveCommit(repo, cutoff);
  if (limit && (await runGit(repo, ['merge-base', '--is-ancestor', commit, limit])).exitCode === 0)
    return true;
  if (shallow.stdout.trim() === 'true')
    throw new Blocked(
      `This clone is too shallow to tell whether ${commit.slice(0, 9)} is an ancestor of goldens.cutoff, ${excerpt(cutoff)}.`,
      'Run "git fetch --unshallow --tags". In GitHub Actions, check out with "fetch-depth: 0".',
    );
  if (limit) return false;
  throw new UsageError(
    `goldens.cutoff: the repository at ${repo} has no commit ${excerpt(cutoff)}.`,
    'Correct it, or fetch it.',
  );
}

/** Completes "it was captured ...". */
async function whyTooLate(
  { commit, dirty }: Revision,
  repo: string,
  cutoff: string,
): Promise<string | undefined> {
  if (!commit) return 'from packages that name no commit';
  if (dirty) return `at ${commit.slice(0, 9)} with uncommitted changes`;
  return (await isAncestor(repo, commit, cutoff))
    ? undefined
    : `at ${commit.slice(0, 9)}, which is not an ancestor of goldens.cutoff, ${excerpt(cutoff)}`;
}

/** Under a cut-off, every golden must be as it was captured, at that commit or before it. */
export async function requireBaseline(corpus: Corpus): Promise<void> {
  const { dir, cutoff, repo } = corpus;
  if (cutoff === undefined) return;
  const entries = await readEntries(corpus);
  const accepted = new Set<string | null>();
  for (const file of (await namesIn(dir)).filter((name) => name.endsWith(EXTENSION))) {
    const reject = (why: string): UsageError =>
      new UsageError(
        `The corpus in ${dir} is rejected: ${file} ${why}.`,
        `Restore it, or capture it in a clean checkout of ${cutoff} or earlier: ${HOW_TO_UPDATE}`,
      );
    const entry = entries.get(path.basename(file, EXTENSION));
    if (!entry) throw reject('is not in manifest.json');
    const golden = await readGolden(path.join(dir, file));
    if (!golden || hashGolden(golden) !== entry.sha256) throw reject('was edited after its capture');
    const late =
      accepted.has(entry.commit) && !entry.dirty ? undefined : await whyTooLate(entry, repo, cutoff);
    if (late) throw reject(`was captured ${late}`);
    accepted.add(entry.commit);
  }
}

/** Playwright's modes that write. Its default also writes a missing snapshot, which a golden never is. */
export function isUpdating(mode: string): boolean {
  return ['all', 'changed', 'missing'].includes(mode);
}

export function refuseUpdateInCi(env = process.env): void {
  if (!isCi(env)) return;
  throw new UsageError(
    'Goldens are not updated in CI, where whatever the platform did would pass.',
    'Update them on your own machine, read the diff, and commit it.',
  );
}

/** Call it before anything is written, so that a good baseline is never replaced by one that would be rejected. */
export async function requireCapturable({ cutoff, repo }: Corpus, revision: Revision): Promise<void> {
  const late = cutoff !== undefined && (await whyTooLate(revision, repo, cutoff));
  if (!late) return;
  throw new UsageError(
    `No golden was updated: it would be captured ${late}.`,
    `Capture in a clean checkout of ${cutoff} or earlier, or move goldens.cutoff.`,
  );
}

/** `lock` is a path that the lane's workers share, since they may all be updating. */
export async function noteCapture(corpus: Corpus, name: string, entry: Entry, lock: string): Promise<void> {
  const release = await lockfile.lock(lock, { realpath: false, retries: LOCK_WAIT });
  try {
    const entries = [...(await readEntries(corpus)).set(name, entry)]
      .filter(([other]) => existsSync(path.join(corpus.dir, other + EXTENSION)))
      .sort(([a], [b]) => (a < b ? -1 : 1));
    await writeJson(manifestFile(corpus), { schemaVersion: 1, goldens: Object.fromEntries(entries) });
  } finally {
    await release();
  }
}
