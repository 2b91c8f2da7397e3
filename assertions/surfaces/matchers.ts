import { test, type ExpectMatcherState, type MatcherReturnType } from '@playwright/test';
import type { CheckId } from '../../drivers/core/checks.ts';
import { requirePortError, requireShutdown } from '../../drivers/lane/chain/ui-command.ts';
import type { RunRef, RunStatus } from '../../drivers/platforms/truth.ts';
import { judge, type Claim, type MatcherOptions } from '../judge.ts';
import * as claims from './claims.ts';
import { unlessFrozen } from './page-watch.ts';
import { listMembers, needServer, type Surface, type Surfaces } from './surface.ts';

type State = ExpectMatcherState;
type Subject = Surface | Surfaces;
type Result = Promise<MatcherReturnType>;

interface Question extends MatcherOptions {
  /** The label of a screenshot for the report, where the answer is worth one. A failure always is. */
  picture?: string;
  /** The default timeout, as a multiple of the usual one. With 0, it looks once. */
  patience?: number;
}

/** The check that each matcher records. */
const CHECKS = {
  toListRun: 'ui.listed',
  toListNewRun: 'ui.new-run',
  toListAs: 'ui.list-status',
  toShowDamage: 'ui.damage',
  toCatchUp: 'ui.recovery',
  toShutDown: 'ui.stop',
  toReportTakenPort: 'ui.port',
  toShowStatus: 'ui.status',
  toShowEvents: 'ui.events',
  toShowText: 'ui.text',
  toHavePendingApproval: 'ui.pending',
  toHaveStreamed: 'ui.stream',
  toBeAccessible: 'ui.accessibility',
} satisfies Record<string, CheckId>;

/** It must hold on each surface that can show it, and under `.not` on none. One that fails does not hide the next. */
async function judgeEach(
  state: State,
  name: keyof typeof CHECKS,
  subject: Subject,
  ask: (surface: Surface) => ReturnType<Claim[1]>,
  { picture, patience = 1, timeout = state.timeout * patience }: Question = {},
): Result {
  const id = CHECKS[name];
  let failure: MatcherReturnType | undefined;
  for (const surface of listMembers(subject)) {
    const { tracer, cannot, intervalMs } = surface;
    const notApplicable = cannot[id];
    if (notApplicable) {
      tracer.record({ id, durationMs: 0, notApplicable });
      test.info().annotations.push({
        type: 'not applicable',
        description: `${name} on ${surface.name}: ${notApplicable}`,
      });
      continue;
    }
    // axe-core keeps the page busy itself, which is no freeze.
    const look: Claim[1] = () =>
      id === 'ui.accessibility' ? ask(surface) : unlessFrozen(surface, ask(surface));
    const result = await judge(state, { name, tracer, timeout, intervalMs, claims: [[id, look]] });
    const failed = result.pass === state.isNot;
    const label = failed ? `${name} failed` : !state.isNot && picture;
    if (label) await surface.snapshot(label);
    if (failed) failure ??= result;
  }
  return failure ?? { name, pass: !state.isNot, message: () => '' };
}

async function toMirrorRun(
  this: State,
  subject: Subject,
  run: RunRef,
  { timeout }: MatcherOptions = {},
): Result {
  const members = listMembers(subject);
  const [{ tracer: first }] = members;
  const tracer = {
    ...first,
    record: (result: Parameters<typeof first.record>[0]) =>
      first.record({ ...result, surfaces: members.map(({ name }) => name) }),
  };
  const result = await judge(this, {
    name: 'toMirrorRun',
    tracer,
    timeout,
    intervalMs: members.find(({ intervalMs }) => intervalMs)?.intervalMs,
    claims: [['ui.mirror', () => claims.mirrorRun(members, run)]],
  });
  if (result.pass === this.isNot) for (const surface of members) await surface.snapshot('toMirrorRun failed');
  return result;
}

export const surfaceMatchers = {
  /** The open list has the run. */
  toListRun(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toListRun', subject, (surface) => claims.listsRun(surface, run), options);
  },

  /** A list that was open before the run was created now has it, without a reload. */
  toListNewRun(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toListNewRun', subject, (surface) => claims.listsNewRun(surface, run), options);
  },

  /** The open list has the run once, with this status. */
  toListAs(this: State, subject: Subject, run: RunRef, status: RunStatus, options?: MatcherOptions): Result {
    return judgeEach(this, 'toListAs', subject, (surface) => claims.listsAs(surface, run, status), options);
  },

  /** Opens a run whose journal is damaged, and requires an error page or a failed run. */
  toShowDamage(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    const visits = new Map<Surface, Promise<void>>();
    const visitOnce = (surface: Surface): Promise<void> => {
      const visit = visits.get(surface) ?? surface.peek(run);
      visits.set(surface, visit);
      return visit;
    };
    const ask = (surface: Surface): Promise<string> =>
      claims.showsDamage(surface, run, () => visitOnce(surface));
    return judgeEach(this, 'toShowDamage', subject, ask, { ...options, picture: 'a damaged run' });
  },

  /**
   * After `restart`, the open page reaches the run's status by itself. It gets three times the usual limit, since
   * clients back off.
   */
  toCatchUp(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toCatchUp', subject, (surface) => claims.hasCaughtUp(surface, run), {
      ...options,
      patience: 3,
    });
  },

  /** Starts the UI's command and sends SIGTERM to that one process. Nothing that the command started may be left. */
  toShutDown(this: State, subject: Subject): Result {
    return judgeEach(this, 'toShutDown', subject, (surface) => requireShutdown(needServer(surface)), {
      patience: 0,
    });
  },

  /** Starts the UI's command on a port that is taken. The command must say so, and must not exit with 0. */
  toReportTakenPort(this: State, subject: Subject): Result {
    return judgeEach(this, 'toReportTakenPort', subject, (surface) => requirePortError(needServer(surface)), {
      patience: 0,
    });
  },

  /**
   * The open run is shown as `pending`, `waiting`, `completed` or `failed`.
   * @example await expect(surfaces).toShowStatus(run, 'waiting');
   */
  toShowStatus(
    this: State,
    subject: Subject,
    run: RunRef,
    status: RunStatus,
    options?: MatcherOptions,
  ): Result {
    return judgeEach(this, 'toShowStatus', subject, (surface) => claims.showsStatus(surface, run, status), {
      ...options,
      picture: status,
    });
  },

  /** The open run shows events of these types in this order. Others may stand between them. */
  toShowEvents(
    this: State,
    subject: Subject,
    run: RunRef,
    types: readonly [string, ...string[]],
    options?: MatcherOptions,
  ): Result {
    return judgeEach(
      this,
      'toShowEvents',
      subject,
      (surface) => claims.showsEvents(surface, run, types),
      options,
    );
  },

  /** The run's page shows this text character for character, so any markup in it was not rendered. */
  toShowText(this: State, subject: Subject, run: RunRef, text: string, options?: MatcherOptions): Result {
    return judgeEach(this, 'toShowText', subject, (surface) => claims.showsText(surface, run, text), options);
  },

  /** The UI shows that the run waits for an approval. */
  toHavePendingApproval(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(
      this,
      'toHavePendingApproval',
      subject,
      (surface) => claims.showsApproval(surface, run),
      options,
    );
  },

  /**
   * The page has not been loaded again since `open`. If the UI pushes updates, one arrived after the run's latest
   * change.
   */
  toHaveStreamed(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toHaveStreamed', subject, (surface) => claims.hasStreamed(surface, run), options);
  },

  /** Every UI shows what the run's journal or cluster resource holds. A failure has a table of what each one shows. */
  toMirrorRun,
  /** Another name for `toMirrorRun`. */
  toMirrorJournal: toMirrorRun,

  /** axe-core finds no violation in the open view. With `gating: false`, a violation is only a warning. */
  toBeAccessible(
    this: State,
    subject: Subject,
    { gating = true, timeout = 0 }: MatcherOptions & { gating?: boolean } = {},
  ): Result {
    return judgeEach(this, 'toBeAccessible', subject, (surface) => claims.isAccessible(surface, gating), {
      timeout,
    });
  },
};
