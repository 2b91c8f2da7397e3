import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test, type ExpectMatcherState, type MatcherReturnType } from '@playwright/test';
import { capture, installedRevision } from '../../drivers/lane/goldens/capture.ts';
import {
  hashGolden,
  EXTENSION,
  isUpdating,
  noteCapture,
  readEntries,
  refuseUpdateInCi,
  requireBaseline,
  requireCapturable,
  type Corpus,
} from '../../drivers/lane/goldens/corpus.ts';
import { firstDifference, trimDiff } from '../../drivers/lane/goldens/difference.ts';
import {
  HOW_TO_UPDATE,
  listHidden,
  parseGolden,
  readGolden,
  render,
  type Golden,
} from '../../drivers/lane/goldens/golden.ts';
import { readValidRecord } from '../../drivers/lane/chain/record.ts';
import { whyNoGolden } from '../../drivers/lane/applicable.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import { toProblem, UsageError } from '../../drivers/core/errors.ts';
import { count, list } from '../../drivers/core/text.ts';
import { excuse, judgeRun } from './judge-run.ts';
import { Disproved, Unobservable, type Claim } from '../judge.ts';

const NAME = 'toMatchGolden';

interface Question {
  run: Run;
  name: string;
  file: string;
  corpus: Corpus;
}

/** Nothing is absent from a journal that is invalid, so that fails a negated matcher too. */
async function observe(run: Run): Promise<Golden> {
  const journal = await readValidRecord(run).catch((error: unknown) => {
    throw new Unobservable(toProblem(error).message);
  });
  return capture(run, journal);
}

async function update({ run, name, file, corpus }: Question): Promise<string> {
  const { config, sandbox } = run.target;
  const revision = installedRevision(run.target);
  await requireCapturable(corpus, revision);
  const noted = (await readEntries(corpus)).get(name);
  const text = render(await observe(run), config.goldens);
  // One that cannot be read is what an update is for.
  const before = await readGolden(file).catch(() => undefined);
  const keeps =
    before && render(before, config.goldens) === text && test.info().config.updateSnapshots !== 'all';
  if (!keeps) expect(text).toMatchSnapshot(name + EXTENSION);
  const sha256 = hashGolden(keeps ? before : parseGolden(file, text));
  if (!keeps || noted?.sha256 !== sha256 || corpus.cutoff)
    await noteCapture(corpus, name, { ...revision, sha256 }, path.join(sandbox.tempRoot.root, 'goldens'));
  return keeps ? `the golden "${name}" needs no update` : `wrote the golden "${name}"`;
}

async function compare(
  { utils, isNot }: ExpectMatcherState,
  { run, name, file, corpus }: Question,
): ReturnType<Claim[1]> {
  const golden = await readGolden(file);
  if (!golden)
    throw new UsageError(
      `There is no golden "${name}": ${file} does not exist.`,
      `Capture it: ${HOW_TO_UPDATE}`,
    );
  await requireBaseline(corpus);
  const { goldens } = run.target.config;
  const observed = await observe(run);
  const [expected, seen] = [render(golden, goldens), render(observed, goldens)];
  const [wanted, got] = [parseGolden(file, expected), parseGolden(file, seen)];
  if (expected === seen) {
    const hidden = listHidden(golden, observed, goldens);
    return {
      note: `${count(got.journal.length, 'event')} and ${count(got.agent.length, 'turn')} match the golden "${name}"`,
      warnings: hidden.length
        ? [`The run differs from the golden "${name}" in what the config ignores: ${list(hidden)}.`]
        : [],
    };
  }
  if (!isNot && !isUpdating(test.info().config.updateSnapshots)) {
    try {
      expect(seen).toMatchSnapshot(name + EXTENSION);
    } catch {
      // Asked only to attach both files, which Playwright's report shows side by side.
    }
  }
  throw new Disproved(
    `The run differs from the golden "${name}", first in ${firstDifference(wanted, got)}.`,
    {
      expected: file,
      seen: trimDiff(utils.diff(expected, seen) ?? ''),
      fix: `If the change is meant: ${HOW_TO_UPDATE}`,
    },
  );
}

export const goldenMatchers = {
  /**
   * The run's journal, agent events and output are those of the committed golden of this name. It does not retry.
   * @example await expect(run).toMatchGolden('fan-out');
   */
  toMatchGolden(this: ExpectMatcherState, run: Run, name: string): Promise<MatcherReturnType> {
    const { config } = run.target;
    // As a file name it has to be the same on every file system.
    if (typeof name !== 'string' || !/^[a-z0-9][a-z0-9-]*$/.test(name))
      throw new UsageError(`${NAME} needs a name of lower-case letters, digits and "-".`);
    if (config.goldens.dir === undefined)
      throw new UsageError(
        `${NAME} needs a folder for its files.`,
        'Add to the config: goldens: { dir: "goldens" }',
      );
    const unpinned = whyNoGolden(config) ?? (test.info().project.ignoreSnapshots && 'snapshots are ignored');
    if (unpinned) return excuse(this, NAME, run, 'journal.golden', unpinned);

    const { updateSnapshots } = test.info().config;
    const file = test.info().snapshotPath(name + EXTENSION);
    const dir = path.dirname(file);
    const repo = config.workspace ?? (existsSync(dir) ? dir : test.info().project.testDir);
    const question = { run, name, file, corpus: { dir, cutoff: config.goldens.cutoff, repo } };
    const writes =
      !this.isNot && isUpdating(updateSnapshots) && !(updateSnapshots === 'missing' && existsSync(file));
    return judgeRun(this, NAME, run, { timeout: 0 }, [
      'journal.golden',
      () => {
        if (isUpdating(updateSnapshots)) refuseUpdateInCi();
        return writes ? update(question) : compare(this, question);
      },
    ]);
  },
};
