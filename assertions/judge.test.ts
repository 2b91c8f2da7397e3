import type { ExpectMatcherState } from '@playwright/test';
import { expect, test } from 'vitest';
import { CheckFailure } from '../drivers/core/errors.ts';
import { recordingTracer } from '../drivers/testing/sandbox.ts';
import { judge, Unobservable } from './judge.ts';

async function run(isNot: boolean, timeout: number, ...looks: (string | Error)[]) {
  const { tracer, results } = recordingTracer();
  const probe = () => {
    const look = looks.length > 1 ? looks.shift() : looks[0];
    return look instanceof Error ? Promise.reject(look) : Promise.resolve(String(look));
  };
  const result = await judge({ isNot, timeout } as ExpectMatcherState, {
    name: 'toX',
    tracer,
    claims: [['ui.listed', probe]],
  });
  return {
    satisfied: result.pass !== isNot,
    result,
    recorded: results.map(({ problem }) => (problem ? 'failed' : 'held')),
  };
}

const absent = new CheckFailure('Absent.', { expected: 'a card', seen: 'none' });

test('a matcher looks again until its claim holds', async () => {
  expect(await run(false, 4000, absent, absent, 'there')).toMatchObject({
    satisfied: true,
    recorded: ['held'],
  });
});

test('a failing matcher gives expected and actual', async () => {
  expect(await run(false, 0, absent)).toMatchObject({
    satisfied: false,
    recorded: ['failed'],
    result: { expected: 'a card', actual: 'none' },
  });
});

test('a negated matcher waits for the claim to break, and proves no check', async () => {
  expect(await run(true, 4000, 'there', absent)).toMatchObject({ satisfied: true, recorded: [] });
  expect(await run(true, 0, 'there')).toMatchObject({ satisfied: false, recorded: ['failed'] });
});

test.each([new Unobservable('No board.'), new Error('The page is closed.')])(
  'what cannot be seen is not absent: %s',
  async (error) => {
    expect(await run(true, 0, error)).toMatchObject({ satisfied: false });
  },
);
