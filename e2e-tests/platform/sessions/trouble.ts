import type { Step } from '../../../drivers/agents/mock/transcript-schema.ts';
import { expect, needs, test } from '../../../fixtures/index.ts';
import { GATE, say } from './scripts.ts';

const TROUBLES: Record<string, { steps: Step[]; after: string }> = {
  dies: { steps: [...say('Half '), { type: 'exit', code: 3 }], after: 'the death of its agent' },
  'answers with an error': {
    steps: [{ type: 'error', code: -32603, message: 'The model is away.' }],
    after: 'an error of its agent',
  },
  'talks nonsense': {
    steps: [{ type: 'raw', text: 'This is not JSON.' }, ...say('Sorry.')],
    after: 'nonsense from its agent',
  },
};

export function trouble(): void {
  for (const [what, { steps, after }] of Object.entries(TROUBLES))
    test(
      `session: an agent that ${what} shows as such, and the platform lives on`,
      needs('@session-dispatch.failure'),
      async ({ sessions }) => {
        const session = await sessions.open();
        await session.prompt('Try your best.', { steps });
        await expect.soft(session).toHoldConversation();
        await expect.soft(session).toGoOnOrEnd(after);
        await (await sessions.open()).prompt('Are the others well?');
      },
    );

  test(
    'session: an agent that hangs holds up no other, and ends with its session',
    needs('@session-dispatch.failure', '@session-dispatch.close'),
    async ({ sessions }) => {
      const session = await sessions.open();
      const deaf = (['cancel', 'eof'] as const).map((what): Step => ({ type: 'ignore', what }));
      const turn = await session.start('Think for ever.', { steps: [...deaf, { type: 'hang' }] });
      await turn.received('fault');
      await (await sessions.open()).prompt('Are the others well?');
      await expect(session).toHaveValidJournal({ endsIn: 'waiting' });
      await session.close();
    },
  );

  test(
    'session: after a restart of the server, the history is whole',
    needs('@session-journal.restart'),
    async ({ sessions }) => {
      const session = await sessions.open();
      await session.prompt('Remember this.', { steps: say('Noted.') });
      await sessions.restart();
      await expect(session).toHoldConversation();
      await expect(session).toGoOnOrEnd('a restart of the server');
    },
  );

  test(
    'session: a server that is killed in mid-turn loses nothing',
    needs('@session-journal.restart'),
    async ({ sessions }) => {
      const session = await sessions.open();
      await session.prompt('Remember this.', { steps: say('Noted.') });
      const turn = await session.start('Take your time.', { steps: [GATE, ...say('Done.')] });
      await turn.reached('mid-turn');
      await sessions.restart('kill');
      await turn.finish();
      await expect(session).toHoldConversation();
    },
  );

  test("session: each server's command ends on SIGTERM", needs('@session-teardown.servers'), ({ sessions }) =>
    sessions.shutDown(),
  );
}
