import { askToRun } from '../../../drivers/agents/mock/permission.ts';
import { expect, needs, test } from '../../../fixtures/index.ts';
import { halfWay, say } from './scripts.ts';

const PROMPT = 'Greet "wörld" & <b>友達</b>, with no tools.';

export function page(): void {
  test(
    'session page: a person types a prompt, and sees the answer',
    needs('@session-ui.prompt'),
    async ({ sessions, sessionPage, accessibility }) => {
      const session = await sessions.open();
      await session.prompt('Say something short.', { steps: say('Here I am.') });
      await sessionPage.open(session);
      await expect(sessionPage).toMirrorRun(session);

      const via = (): Promise<void> => sessionPage.send(session, PROMPT);
      const turn = await session.start(PROMPT, { steps: halfWay('Hello, ', '世界 👋'), via });
      await turn.reached('mid-turn');
      await expect.soft(sessionPage).toShowStatus(session, 'waiting');
      await turn.finish();
      await expect(session).toHoldConversation();
      await expect.soft(sessionPage).toHaveStreamed(session);
      await expect.soft(sessionPage).toMirrorRun(session);
      await expect.soft(sessionPage).toShowText(session, PROMPT);
      await expect.soft(sessionPage).toBeAccessible(accessibility);
    },
  );

  for (const [verb, allow] of [
    ['approve', true],
    ['reject', false],
  ] as const)
    test(
      `session page: the agent gets a request ${allow ? 'allowed' : 'denied'} in the browser`,
      needs(`@session-ui.${verb}`),
      async ({ sessions, sessionPage }) => {
        const session = await sessions.open();
        await sessionPage.open(session);
        const turn = await session.start('Run it, if you may.', { steps: askToRun('call-1') });
        await turn.asked();
        await expect(sessionPage).toHavePendingApproval(session);
        await turn.decide(allow, { via: () => sessionPage[verb](session) });
        await turn.finish();
        await expect(sessionPage).toMirrorRun(session);
      },
    );

  test(
    'session page: a turn is stopped in the browser, and a failed one says why',
    needs('@session-ui.cancel'),
    async ({ sessions, sessionPage }) => {
      const session = await sessions.open();
      await sessionPage.open(session);
      const turn = await session.start('Count for ever.', {
        steps: [...say('One, two, '), { type: 'hang' }],
      });
      await turn.received('fault');
      await turn.cancel({ via: () => sessionPage.stop(session) });
      await expect(sessionPage).toMirrorRun(session);

      const message = 'The model is away.';
      await session.prompt('Try again.', { steps: [{ type: 'error', code: -32603, message }] });
      await expect(sessionPage).toShowText(session, message);
      await expect(sessionPage).toMirrorRun(session);
    },
  );

  test(
    'session page: an open page catches up after a restart',
    needs('@session-ui.recovery'),
    async ({ sessions, sessionPage }) => {
      const session = await sessions.open();
      await sessionPage.open(session);
      const turn = await session.start('Take your time.', { steps: halfWay('Nearly ', 'done.') });
      await turn.reached('mid-turn');
      await expect(sessionPage).toShowStatus(session, 'waiting');
      await sessions.restart();
      await turn.finish();
      await expect(sessionPage).toCatchUp(session);
      await expect(sessionPage).toMirrorRun(session);
    },
  );

  test(
    'session page: a visitor with no token sees nothing',
    needs('@session-ui.signed-out'),
    async ({ sessions, sessionPage, visitor }) => {
      const session = await sessions.open();
      await session.prompt('Keep this to yourself.');
      await sessionPage.open(session);
      await expect(sessionPage).toMirrorRun(session);
      await expect(session).toHideFrom(visitor);
    },
  );
}
