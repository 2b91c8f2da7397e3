import { expect, test } from 'vitest';
import {
  describeConversation,
  generateConversation,
  listKills,
  savedConversationSchema,
  toSteps,
  type Conversation,
} from './case.ts';
import { ConversationSearch } from './search.ts';

const can = { permissions: true, approvals: true, cancel: true, restart: true };
const breach = { invariant: 'asked', what: 'It broke.', expected: '', seen: '' } as const;

async function search(breaks: (conversation: Conversation) => unknown) {
  const { signal } = new AbortController();
  const nothing = () => undefined;
  const one = new ConversationSearch({
    seed: 1,
    can,
    plain: true,
    kills: true,
    cases: 60,
    windDown: signal,
    stop: signal,
    onFinding: nothing,
    onCase: nothing,
  });
  await one.work((conversation) => Promise.resolve(breaks(conversation) ? breach : undefined));
  return one;
}

test('every generated conversation can be saved and played, and keeps to what the driver can do', () => {
  const none = { permissions: false, approvals: false, cancel: false, restart: false };
  for (let number = 0; number < 100; number++) {
    for (const conversation of listKills(generateConversation(7, number, can), can)) {
      expect(
        savedConversationSchema.safeParse({
          schemaVersion: 1,
          invariant: 'asked',
          message: 'm',
          conversation,
        }).error,
      ).toBeUndefined();
      expect(conversation.turns.flatMap(toSteps)).toContainEqual({ type: 'gate', name: 'mid-turn' });
    }
    expect(JSON.stringify(listKills(generateConversation(7, number, none), none))).not.toMatch(
      /asks|cancel|server/,
    );
  }
});

test('a defect is reported once, in its smallest conversation', async () => {
  const { findings } = await search(({ turns }) => turns.some(({ asks }) => asks === 'deny'));
  expect(findings).toHaveLength(1);
  expect(findings[0]?.cases).toBeGreaterThan(1);
  expect(findings.map(({ conversation }) => describeConversation(conversation)).join()).toMatch(
    /^1\. In session 1, the agent says "[^"]*", then asks and is denied\.$/,
  );
});

test('a defect that needs a kill keeps it', async () => {
  const { findings } = await search(({ kill }) => kill?.whom === 'server' && kill.at === 'end');
  expect(findings).toMatchObject([{ conversation: { turns: [{}], kill: { whom: 'server', at: 'end' } } }]);
});

test('a failure that never shows again is dismissed', async () => {
  let calls = 0;
  expect(await search(() => ++calls === 3)).toMatchObject({ findings: [], dismissed: 1 });
});
