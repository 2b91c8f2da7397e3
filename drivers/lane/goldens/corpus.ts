// A folder of goldens, and the manifest that says where each came from.
import { existsSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Revision } from '../../install/source/revision.ts';
import { hasCode, UsageError } from '../../core/errors.ts';
import { namesIn, sha256 } from '../../core/files.ts';
import { readJsonInput, writeJson } from '../../core/json.ts';
import { pollUntil } from '../../core/poll.ts';
import { excerpt } from '../../core/text.ts';
import { isAncestor } from './ancestry.ts';
import { HOW_TO_UPDATE, readGolden, render, type Golden } from './golden.ts';

export const EXTENSION = '.yml';
const LOCK_MS = 30_000;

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

const manifestOf = ({ dir }: Corpus): string => path.join(dir, 'manifest.json');
export const digestOf = (golden: Golden): string => sha256(render(golden));

export async function readEntries(corpus: Corpus): Promise<Map<string, Entry>> {
  const file = manifestOf(corpus);
  return new Map(Object.entries(existsSync(file) ? (await readJsonInput(file, manifestSchema)).goldens : {}));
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
    if (!golden || digestOf(golden) !== entry.sha256) throw reject('was edited after its capture');
    const late =
      accepted.has(entry.commit) && !entry.dirty ? undefined : await whyTooLate(entry, repo, cutoff);
    if (late) throw reject(`was captured ${late}`);
    accepted.add(entry.commit);
  }
}

/** Before anything is written, or a good baseline would give way to one that is then rejected. */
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
  await pollUntil({ reason: 'another worker to write the manifest', timeoutMs: LOCK_MS }, () =>
    mkdir(lock).then(
      () => true,
      (error: unknown) => {
        if (hasCode(error, 'EEXIST')) return false;
        throw error;
      },
    ),
  );
  try {
    const entries = [...(await readEntries(corpus)).set(name, entry)]
      .filter(([other]) => existsSync(path.join(corpus.dir, other + EXTENSION)))
      .sort(([a], [b]) => (a < b ? -1 : 1));
    await writeJson(manifestOf(corpus), { schemaVersion: 1, goldens: Object.fromEntries(entries) });
  } finally {
    await rmdir(lock);
  }
}
