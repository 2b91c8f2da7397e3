import { isRegExp } from 'node:util/types';
import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { whyLacking } from '../../drivers/config/needs.ts';
import type { Discovery } from '../../drivers/lane/chain/orchestrator.ts';
import {
  describeValid,
  readRecord,
  readValidRecord,
  requireOutput,
  requireState,
} from '../../drivers/lane/chain/record.ts';
import { readOutcome, replayTwice, requireSameOutcome } from '../../drivers/lane/chain/replay.ts';
import type { RunState } from '../../drivers/platforms/record.ts';
import { requireStage } from '../../drivers/config/stages.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import { findUpgradeChange } from '../../drivers/lane/chain/history.ts';
import { CheckFailure, UsageError } from '../../drivers/core/errors.ts';
import { Unobservable, type Claim, type MatcherOptions } from '../judge.ts';
import { requireFile } from './file.ts';
import { excuse, judgeRun } from './judge-run.ts';

export const journalMatchers = {
  /**
   * The run's journal breaks no rule. With `endsIn`, it must also leave the run in that state.
   * @example await expect(run).toHaveValidJournal({ endsIn: 'completed' });
   */
  toHaveValidJournal(
    this: ExpectMatcherState,
    run: Run,
    options: MatcherOptions & { endsIn?: RunState } = {},
  ): Promise<MatcherReturnType> {
    const { endsIn } = options;
    const claims: Claim[] = [['journal.valid', async () => describeValid(await readValidRecord(run))]];
    if (endsIn) {
      claims.push([
        'journal.state',
        async () => {
          requireState(await readRecord(run), endsIn);
          return `the run is ${endsIn}`;
        },
      ]);
    }
    return judgeRun(this, 'toHaveValidJournal', run, options, ...claims);
  },

  /**
   * The run has completed, and its process returned exactly this value.
   * @example await expect(run).toHaveOutput({ greeting: agent.answers[0] });
   */
  toHaveOutput(
    this: ExpectMatcherState,
    run: Run,
    expected: unknown,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeRun(this, 'toHaveOutput', run, options, [
      'dispatch.output',
      async () => {
        const journal = await readRecord(run);
        if (journal.state !== 'completed')
          throw new Unobservable(`The run has no output: its journal leaves it ${journal.state}.`);
        requireOutput(journal, expected);
        return 'the output holds the results';
      },
    ]);
  },

  /**
   * The project has this file, with exactly this text or a match of this pattern. Without `content`, it must not be
   * empty.
   */
  toHaveFile(
    this: ExpectMatcherState,
    run: Run,
    file: string,
    content?: string | RegExp | MatcherOptions,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    const given = typeof content === 'string' || isRegExp(content);
    // Or a misplaced content would let any file pass.
    if (!given && Object.keys(content ?? {}).some((key) => key !== 'timeout'))
      throw new UsageError(
        'toHaveFile takes the content as a string or a pattern.',
        "Write: toHaveFile('a.txt', 'text')",
      );
    return judgeRun(this, 'toHaveFile', run, given ? options : (content ?? options), [
      'dispatch.file',
      () => requireFile(run.target.sandbox.project, file, given ? content : undefined),
    ]);
  },

  /**
   * The platform works out the same state again from two copies of the run. It does not retry, since a second try
   * could agree by luck.
   */
  toReplayDeterministically(this: ExpectMatcherState, run: Run): Promise<MatcherReturnType> {
    requireStage(run.target.config, 'dispatch', 'toReplayDeterministically');
    const why = whyLacking(run.target.config, 'steps', 'replay');
    if (why) return excuse(this, 'toReplayDeterministically', run, 'journal.replay', why);
    return judgeRun(this, 'toReplayDeterministically', run, { timeout: 0 }, [
      'journal.replay',
      async () => {
        const { state, events } = await replayTwice(run);
        return { note: `two copies replay to ${state}`, facts: { replayed: events } };
      },
    ]);
  },

  /** Both runs took the same steps to the same state and output. */
  toMatchRun(
    this: ExpectMatcherState,
    run: Run,
    other: Run,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeRun(this, 'toMatchRun', run, options, [
      'journal.replay',
      async () => {
        requireSameOutcome('The two runs', await readOutcome(other), await readOutcome(run));
        return 'a second run takes the same steps';
      },
    ]);
  },

  /** The run still holds all that it held at `previous.handOver`. If it had ended by then, it has not gone on. */
  toHaveKeptHistory(
    this: ExpectMatcherState,
    run: Run,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    const { inherited } = run;
    if (!inherited) throw new UsageError('toHaveKeptHistory takes a run that previous.handOver gave.');
    return judgeRun(this, 'toHaveKeptHistory', run, options, [
      'journal.upgrade',
      async () => {
        const change = findUpgradeChange(inherited, await readRecord(run));
        if (!change) return "the old version's history is kept";
        const { message, ...details } = change;
        throw new CheckFailure(`The history is not as the old version left it. ${message}`, details);
      },
    ]);
  },

  /** The `orchestrator` or the `observer` finds the run without being told its folder. */
  toBeDiscoveredBy(
    this: ExpectMatcherState,
    run: Run,
    by: Discovery,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    if (by.cannotDiscover)
      return excuse(this, 'toBeDiscoveredBy', run, 'journal.discovered', by.cannotDiscover);
    return judgeRun(this, 'toBeDiscoveredBy', run, options, ['journal.discovered', () => by.discover(run)]);
  },
};
