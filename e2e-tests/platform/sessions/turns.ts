import { askToRun } from '../../../drivers/agents/mock/permission.ts';
import { expect, needs, test } from '../../../fixtures/index.ts';
import { GATE, halfWay, say } from './scripts.ts';

const SCRIPTED = needs('sessions', '@needs-mock-agent');

export function turns(): void {
  test('session: several turns are answered, once and in order', needs('sessions'), async ({ sessions }) => {
    const session = await sessions.open();
    await expect(session).toHaveValidJournal({ endsIn: 'created' });
    await session.prompt(`Greet "wörld" & <b>友達</b> $HOME.\nUse no tools.`, {
      steps: [
        { type: 'think', text: 'A greeting is wanted.' },
        ...say('Hello, ', '<i>wörld</i>!', '\n世界 👋'),
      ],
    });
    // The same words twice are two turns.
    for (const answer of ['One more.', 'And another.'])
      await session.prompt('Say something short.', { steps: say(answer) });
    await expect(session).toHoldConversation();
    await expect(session).toHaveValidJournal({ endsIn: 'created' });
  });

  test('session: an answer in many small pieces stays whole', SCRIPTED, async ({ sessions }) => {
    const session = await sessions.open();
    // A model streams tokens, which may repeat, be blank, or be a part of the one before.
    const answer = 'In 2000, all 11 books sold.\n\n    Hooray!!';
    await session.prompt('Tell it letter by letter.', { steps: say(...answer.split('')) });
    await expect(session).toHoldConversation();
  });

  test('session: a new one takes a prompt at once', needs('@session-create.ready'), async ({ sessions }) => {
    // A race may be lost only now and then.
    for (let number = 1; number <= 8; number++)
      await expect(await sessions.openAndPrompt(`Start number ${number}.`)).toHoldConversation();
  });

  test('session: two at once never mix', SCRIPTED, async ({ sessions }) => {
    const [left, right] = [await sessions.open(), await sessions.open()];
    const first = await left.start('Name a fruit.', { steps: halfWay('An ', 'apple.') });
    await first.reached('mid-turn');
    const second = await right.start('Name a tool.', { steps: halfWay('The ', 'saw.') });
    await second.reached('mid-turn');
    await second.finish();
    await expect(left).toHaveValidJournal({ endsIn: 'waiting' });
    await first.finish();
    await expect.soft(left).toHoldConversation();
    await expect.soft(right).toHoldConversation();
  });

  test(
    'session: the agent gets each decision that is made by API',
    needs('@session-dispatch.permission'),
    async ({ sessions }) => {
      for (const allow of [true, false]) {
        const session = await sessions.open();
        const turn = await session.start(`Run it, if you may (${String(allow)}).`, {
          steps: askToRun('call-1'),
          allow,
        });
        await turn.decide(allow);
        await turn.finish();
        // A decision is about its own turn.
        await session.prompt('Now only talk.', { steps: say('Talking.') });
        await expect(session).toHoldConversation();
      }
    },
  );

  test(
    'session: a turn is cancelled half-way, and the next is answered',
    needs('@session-dispatch.cancel'),
    async ({ sessions }) => {
      const session = await sessions.open();
      const turn = await session.start('Count for ever.', {
        steps: [...say('1, 2, '), GATE, { type: 'hang' }],
      });
      await turn.reached('mid-turn');
      await turn.cancel();
      await session.prompt('Count to one.', { steps: say('One.') });
      await expect(session).toHoldConversation();
    },
  );

  test(
    'session: a cancel withdraws a pending request',
    needs('@session-dispatch.cancel', '@session-ui.pending'),
    async ({ sessions }) => {
      const session = await sessions.open();
      const turn = await session.start('Run it.', { steps: askToRun('call-1') });
      await turn.asked();
      await turn.cancel();
      await expect(session).toHoldConversation();
    },
  );

  test('session: closing one ends its agent', needs('@session-dispatch.close'), async ({ sessions }) => {
    const session = await sessions.open();
    await session.prompt('Say goodbye. Use no tools.');
    await session.close();
    await expect(session).toHoldConversation();
    await expect(session).toHaveValidJournal({ endsIn: 'completed' });
  });

  test(
    'session: a prompt outside any is answered, or says why not',
    needs('@session-dispatch.one-shot'),
    async ({ sessions }) => {
      expect(await sessions.promptOnce('Answer once.', { steps: say('Just ', 'once.') })).toMatchObject({
        ok: true,
      });
      const steps = [...say('Half '), { type: 'exit', code: 3 } as const];
      expect(await sessions.promptOnce('Die once.', { steps })).toMatchObject({ ok: false });
    },
  );
}
