import path from 'node:path';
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
import { CheckFailure } from '../../drivers/core/errors.ts';
import { namesIn } from '../../drivers/core/files.ts';
import { readTextIfPresent } from '../../drivers/core/json.ts';
import { list } from '../../drivers/core/text.ts';
import { Unobservable, type Claim, type MatcherOptions } from '../judge.ts';
import { excuse, judgeRun } from './judge-run.ts';

export const journalMatchers = {
  /** The journal is where the layout says and breaks no rule. With `endsIn`, it leaves the run in that state. */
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

  /** The run completed, and its process returned exactly this. */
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

  /** The project has this file, and it is not empty. What it says is up to the agent. */
  toHaveFile(
    this: ExpectMatcherState,
    run: Run,
    file: string,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    const { project } = run.target.sandbox;
    return judgeRun(this, 'toHaveFile', run, options, [
      'dispatch.file',
      async () => {
        const text = await readTextIfPresent(path.join(project, file));
        if (text) return `${file} is in the project`;
        throw new CheckFailure(
          `The agent's ${file} is ${text === undefined ? 'not in the project' : 'empty'}.`,
          { seen: `the project has ${list(await namesIn(project))}` },
        );
      },
    ]);
  },

  /** Two copies replay to the run's state. It does not retry: a second try could agree by luck. */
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

  /** Two runs took the same steps to the same state and output. */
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

  /** The orchestrator or the observer finds the run without being given its directory. */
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
