import { test, type ExpectMatcherState, type MatcherReturnType } from '@playwright/test';
import type { CheckId } from '../../drivers/core/checks.ts';
import type { RunRef, RunStatus } from '../../drivers/platforms/truth.ts';
import { judge, type Claim, type MatcherOptions } from '../judge.ts';
import { audit } from './accessibility.ts';
import * as claims from './claims.ts';
import { unlessFrozen } from './frozen.ts';
import type { Surface } from './surface.ts';
import { membersOf, type Surfaces } from './surfaces.ts';

type Subject = Surface | Surfaces;
type Result = Promise<MatcherReturnType>;

interface Question extends MatcherOptions {
  name: string;
  id: CheckId;
  /** The label of a screenshot for the report, where the answer is worth one. A failure always is. */
  picture?: string;
  /** It keeps the page busy itself, which is no freeze. */
  busy?: boolean;
  ask: (surface: Surface) => ReturnType<Claim[1]>;
}

/** It must hold on each surface that can show it, and under `.not` on none. */
async function judgeEach(
  state: ExpectMatcherState,
  subject: Subject,
  { name, id, ask, timeout, picture, busy }: Question,
): Result {
  for (const surface of membersOf(subject)) {
    const { tracer, cannot } = surface;
    const notApplicable = cannot[id];
    if (notApplicable) {
      tracer.record({ id, durationMs: 0, notApplicable });
      test.info().annotations.push({
        type: 'not applicable',
        description: `${name} on ${surface.name}: ${notApplicable}`,
      });
      continue;
    }
    const look: Claim[1] = () => (busy ? ask(surface) : unlessFrozen(surface, ask(surface)));
    const result = await judge(state, { name, tracer, timeout, claims: [[id, look]] });
    const failed = result.pass === state.isNot;
    const label = failed ? `${name} failed` : !state.isNot && picture;
    if (label) await surface.snapshot(label);
    if (failed) return result;
  }
  return { name, pass: !state.isNot, message: () => '' };
}

async function toMirrorRun(
  this: ExpectMatcherState,
  subject: Subject,
  run: RunRef,
  { timeout }: MatcherOptions = {},
): Result {
  const members = membersOf(subject);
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
    claims: [['ui.mirror', () => claims.mirrorRun(members, run)]],
  });
  if (result.pass === this.isNot) for (const surface of members) await surface.snapshot('toMirrorRun failed');
  return result;
}

export const surfaceMatchers = {
  /** The open list has the run. */
  toListRun(this: ExpectMatcherState, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toListRun',
      id: 'ui.listed',
      ask: (surface) => claims.listsRun(surface, run),
    });
  },

  /** The open run has this status. */
  toShowStatus(
    this: ExpectMatcherState,
    subject: Subject,
    run: RunRef,
    status: RunStatus,
    options?: MatcherOptions,
  ): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toShowStatus',
      id: 'ui.status',
      picture: status,
      ask: (surface) => claims.showsStatus(surface, run, status),
    });
  },

  /** It has events of these types, in this order, with any others between them. */
  toShowEvents(
    this: ExpectMatcherState,
    subject: Subject,
    run: RunRef,
    types: readonly [string, ...string[]],
    options?: MatcherOptions,
  ): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toShowEvents',
      id: 'ui.events',
      ask: (surface) => claims.showsEvents(surface, run, types),
    });
  },

  /** Its page reads this, character for character. Markup that was rendered would not. */
  toShowText(
    this: ExpectMatcherState,
    subject: Subject,
    run: RunRef,
    text: string,
    options?: MatcherOptions,
  ): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toShowText',
      id: 'ui.text',
      ask: (surface) => claims.showsText(surface, run, text),
    });
  },

  toHavePendingApproval(
    this: ExpectMatcherState,
    subject: Subject,
    run: RunRef,
    options?: MatcherOptions,
  ): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toHavePendingApproval',
      id: 'ui.pending',
      ask: (surface) => claims.showsApproval(surface, run),
    });
  },

  /** The page has not loaded again since `open`, and where the UI pushes, a frame followed the run's latest change. */
  toHaveStreamed(this: ExpectMatcherState, subject: Subject, run: RunRef, options?: MatcherOptions): Result {
    return judgeEach(this, subject, {
      ...options,
      name: 'toHaveStreamed',
      id: 'ui.stream',
      ask: (surface) => claims.hasStreamed(surface, run),
    });
  },

  /** Every surface shows what the run's journal or resource holds. A failure has a table of who says what. */
  toMirrorRun,
  toMirrorJournal: toMirrorRun,

  /** Attaches an axe-core pass on the open view. With `gating: false`, a violation is only a warning. */
  toBeAccessible(
    this: ExpectMatcherState,
    subject: Subject,
    { gating = true, timeout = 0 }: MatcherOptions & { gating?: boolean } = {},
  ): Result {
    return judgeEach(this, subject, {
      timeout,
      name: 'toBeAccessible',
      id: 'ui.accessibility',
      busy: true,
      ask: (surface) => audit(surface, gating),
    });
  },
};
