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

  /** The list, which was open before the run was created, has it with no help from the test. */
  toListNewRun(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toListNewRun', subject, (surface) => claims.listsNewRun(surface, run), options);
  },

  /** The open list has the run once, with this status. */
  toListAs(this: State, subject: Subject, run: RunRef, status: RunStatus, options?: MatcherOptions): Result {
    return judgeEach(this, 'toListAs', subject, (surface) => claims.listsAs(surface, run, status), options);
  },

  /** It opens a run whose journal is damaged, and finds an error page or a run that has failed. */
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

  /** After `restart`, the open page gets to the run's status by itself. Clients back off, so it has thrice the time. */
  toCatchUp(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toCatchUp', subject, (surface) => claims.hasCaughtUp(surface, run), {
      ...options,
      patience: 3,
    });
  },

  /** It starts the UI's command. After SIGTERM to that one process, nothing of it is left. */
  toShutDown(this: State, subject: Subject): Result {
    return judgeEach(this, 'toShutDown', subject, (surface) => requireShutdown(needServer(surface)), {
      patience: 0,
    });
  },

  /** It starts the UI's command on a port that is taken. The command says so, and does not exit with 0. */
  toReportTakenPort(this: State, subject: Subject): Result {
    return judgeEach(this, 'toReportTakenPort', subject, (surface) => requirePortError(needServer(surface)), {
      patience: 0,
    });
  },

  /** The open run has this status. */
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

  /** It has events of these types, in this order, with any others between them. */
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

  /** Its page reads this, character for character. Markup that was rendered would not. */
  toShowText(this: State, subject: Subject, run: RunRef, text: string, options?: MatcherOptions): Result {
    return judgeEach(this, 'toShowText', subject, (surface) => claims.showsText(surface, run, text), options);
  },

  toHavePendingApproval(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(
      this,
      'toHavePendingApproval',
      subject,
      (surface) => claims.showsApproval(surface, run),
      options,
    );
  },

  /** The page has not loaded again since `open`, and where the UI pushes, a frame followed the run's latest change. */
  toHaveStreamed(this: State, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, 'toHaveStreamed', subject, (surface) => claims.hasStreamed(surface, run), options);
  },

  /** Every surface shows what the run's journal or resource holds. A failure has a table of who says what. */
  toMirrorRun,
  toMirrorJournal: toMirrorRun,

  /** Attaches an axe-core pass on the open view. With `gating: false`, a violation is only a warning. */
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
