// A generated conversation, which is also its saved format.
import { z } from 'zod';
import { askToRun } from '../../agents/mock/permission.ts';
import type { Step } from '../../agents/mock/transcript-schema.ts';
import { INVARIANTS } from '../../explore/case.ts';
import { draw } from '../../explore/generate.ts';

const MOST_TURNS = 4;

const turnSchema = z.strictObject({
  session: z.union([z.literal(1), z.literal(2)]),
  /** The pieces of the answer. The agent waits after the first, while a turn of the other session may run. */
  says: z.array(z.string()).min(1).max(100),
  /** It asks for a permission, and this is what the person does. */
  asks: z.enum(['allow', 'deny', 'cancel']).optional(),
  /** The default is the end of the turn. */
  ends: z.enum(['cancel', 'error']).optional(),
});
export type PlannedTurn = z.output<typeof turnSchema>;

const conversationSchema = z
  .strictObject({
    turns: z.array(turnSchema).min(1).max(100),
    /** At this receipt of the last turn. */
    kill: z
      .strictObject({ whom: z.enum(['agent', 'server']), at: z.enum(['prompt', 'gate', 'call', 'end']) })
      .optional(),
  })
  .refine(({ turns, kill }) => !kill || listKillPoints(turns).includes(kill.at), {
    path: ['kill', 'at'],
    error: 'is no receipt of the last turn',
  });
export type Conversation = z.output<typeof conversationSchema>;
export type Kill = NonNullable<Conversation['kill']>;

export const savedConversationSchema = z.strictObject({
  schemaVersion: z.literal(1, 'must be 1, the only version that this platform-e2e reads'),
  invariant: z.enum(INVARIANTS),
  /** For people. */
  message: z.string().min(1),
  /** It did not show in every run, so it is tried several times. */
  intermittent: z.boolean().optional(),
  conversation: conversationSchema,
});
export type SavedConversation = z.output<typeof savedConversationSchema>;

function listKillPoints(turns: readonly PlannedTurn[]): ('prompt' | 'gate' | 'call' | 'end')[] {
  const { asks, ends } = turns.at(-1) ?? {};
  if (ends ?? asks === 'cancel') return ['prompt', 'gate'];
  return ['prompt', 'gate', ...(asks ? (['call'] as const) : []), 'end'];
}

export function toSteps({ says: [first = '', ...others], asks, ends }: PlannedTurn, index: number): Step[] {
  const endings: Record<string, Step> = {
    cancel: { type: 'hang' },
    error: { type: 'error', code: -32603, message: 'The model is away.' },
  };
  return [
    { type: 'say', text: first },
    { type: 'gate', name: 'mid-turn' },
    ...(asks ? askToRun(`call-${index + 1}`) : []),
    ...others.map((text): Step => ({ type: 'say', text })),
    ...(ends ? [endings[ends] as Step] : []),
  ];
}

/** Each conversation takes its pieces from one of these, so that a defect with one does not hide all others. */
const VOCABULARIES = [
  ['One. ', 'Two! ', 'Three? ', 'Four: '],
  ['Red; ', 'Green, ', 'Blue. ', 'Cyan! '],
  ['a', 'aa', ' ', '\n', '0', '', '.'],
  ['世界', '👋', '\u2028', '"', '\\', '<b>', '\r\n', 'é', '\t'],
];

/** What the driver can do. */
export interface Abilities {
  permissions: boolean;
  /** A request stays pending until it is decided. */
  approvals: boolean;
  cancel: boolean;
  restart: boolean;
}

export function listNeeds({ turns, kill }: Conversation): (keyof Abilities)[] {
  const needs: Abilities = {
    permissions: turns.some(({ asks }) => asks),
    approvals: turns.some(({ asks }) => asks === 'cancel'),
    cancel: turns.some(({ asks, ends }) => asks === 'cancel' || ends === 'cancel'),
    restart: kill?.whom === 'server',
  };
  return (Object.keys(needs) as (keyof Abilities)[]).filter((name) => needs[name]);
}

/** The same seed and number give the same conversation. */
export function generateConversation(seed: number, number: number, can: Abilities): Conversation {
  let drawn = 0;
  const below = (limit: number): number => Math.floor(draw(seed, 'conversation', number, drawn++) * limit);
  const pick = <T>(options: readonly T[]): T => options[below(options.length)] as T;
  const words = pick(VOCABULARIES);
  const asks: PlannedTurn['asks'][] = can.permissions
    ? ['allow', 'deny', can.approvals && can.cancel ? 'cancel' : 'deny']
    : [];
  const turns = Array.from({ length: 1 + below(MOST_TURNS) }, (): PlannedTurn => {
    const start = below(words.length);
    // Plain words go in order, and the others at random.
    const says = Array.from({ length: 1 + below(4) }, (_, index) =>
      words.length === 4 ? (words[(start + index) % 4] as string) : pick(words),
    );
    const ask = pick([undefined, undefined, undefined, ...asks]);
    const ends = ask
      ? undefined
      : pick([undefined, undefined, 'error', can.cancel ? 'cancel' : undefined] as const);
    return { session: pick([1, 1, 2] as const), says, ...(ask && { asks: ask }), ...(ends && { ends }) };
  });
  return { turns };
}

/** The conversation with each kill at each receipt of its last turn. */
export function listKills({ turns }: Conversation, can: Abilities): Conversation[] {
  const victims: Kill['whom'][] = can.restart ? ['agent', 'server'] : ['agent'];
  return listKillPoints(turns).flatMap((at) => victims.map((whom) => ({ turns, kill: { whom, at } })));
}

/** Conversations that are one step smaller, the boldest first. */
export function listSmaller({ turns, kill }: Conversation): Conversation[] {
  const simpler = ({ session, says, asks, ends }: PlannedTurn): PlannedTurn[] => [
    ...((asks ?? ends) ? [{ session, says }] : []),
    ...(session === 2 ? [{ session: 1 as const, says, asks, ends }] : []),
    ...(says.length > 1
      ? says.map((_, index) => ({ session, says: says.toSpliced(index, 1), asks, ends }))
      : []),
  ];
  return [
    ...(kill ? [{ turns }] : []),
    ...(turns.length > 1 ? turns.map((_, index) => ({ turns: turns.toSpliced(index, 1), kill })) : []),
    ...turns.flatMap((turn, index) => simpler(turn).map((one) => ({ turns: turns.with(index, one), kill }))),
  ].filter((one) => conversationSchema.safeParse(one).success);
}

const ACTS = {
  allow: 'asks and is allowed',
  deny: 'asks and is denied',
  cancel: 'is cancelled',
  error: 'answers with an error',
};
const POINTS = {
  prompt: 'as the prompt arrives',
  gate: 'in mid-answer',
  call: 'as the decision arrives',
  end: 'just before the turn ends',
};

/** For people: one line for each turn. */
export function describeConversation({ turns, kill }: Conversation): string {
  const lines = turns.map(({ session, says, asks, ends }, index) => {
    const acts = [
      `says ${says.map((text) => JSON.stringify(text)).join(', ')}`,
      asks === 'cancel' ? 'asks and is cancelled' : asks && ACTS[asks],
      ends && ACTS[ends],
    ];
    return `${index + 1}. In session ${session}, the agent ${acts.filter(Boolean).join(', then ')}.`;
  });
  return [
    ...lines,
    ...(kill ? [`In the last turn, the ${kill.whom} is killed ${POINTS[kill.at]}.`] : []),
  ].join('\n');
}
