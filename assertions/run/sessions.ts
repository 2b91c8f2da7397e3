import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { CheckFailure, UsageError } from '../../drivers/core/errors.ts';
import { count, excerpt, squeezed } from '../../drivers/core/text.ts';
import { readRecord } from '../../drivers/lane/chain/record.ts';
import { requireConversation } from '../../drivers/lane/sessions/conversation.ts';
import type { Session } from '../../drivers/lane/sessions/session.ts';
import { requirePrivateRoutes } from '../../drivers/lane/sessions/visitor.ts';
import type { MatcherOptions } from '../judge.ts';
import { judgeRun } from './judge-run.ts';

type Result = Promise<MatcherReturnType>;

/** A browser that has not signed in. */
export interface Visitor {
  /** Goes to the session's address, and gives the page's text once the page has asked for all that it wants. */
  look(): Promise<string>;
}

export const sessionMatchers = {
  /** The record has each prompt of the session once and in order, with the answer that the agent gave to it. */
  toHoldConversation(this: ExpectMatcherState, session: Session, options: MatcherOptions = {}): Result {
    return judgeRun(this, 'toHoldConversation', session, options, [
      'journal.conversation',
      async () => requireConversation(await readRecord(session), session.turns),
    ]);
  },

  /** After some trouble, the session either answers a new prompt or says that it has ended. It does not retry. */
  toGoOnOrEnd(this: ExpectMatcherState, session: Session, after: string): Result {
    return judgeRun(this, 'toGoOnOrEnd', session, { timeout: 0 }, [
      'dispatch.failure',
      () => session.requireAnswerOrEnd(after),
    ]);
  },

  /** Neither the session's routes nor its page give anything to someone with no token. */
  toHideFrom(this: ExpectMatcherState, session: Session, visitor: Visitor): Result {
    if (session.turns.length === 0) throw new UsageError('toHideFrom takes a session that has had a turn.');
    return judgeRun(this, 'toHideFrom', session, { timeout: 0 }, [
      'ui.signed-out',
      async () => {
        const routes = await requirePrivateRoutes(session);
        const text = squeezed(await visitor.look());
        if (session.turns.some(({ prompt }) => text.includes(squeezed(prompt))))
          throw new CheckFailure('The page shows a session to a visitor with no token.', {
            seen: excerpt(text),
          });
        return `the page and ${count(routes, 'route')} show a visitor nothing`;
      },
    ]);
  },
};
