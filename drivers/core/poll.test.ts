import { expect, test } from 'vitest';
import { CheckFailure } from './errors.ts';
import { inTime, pollUntil, pollUntilItHolds, within } from './poll.ts';

const patient = { reason: 'a result', timeoutMs: 4000 };
const expired = { reason: 'the moon to rise', timeoutMs: 0 };

test('a poll returns the first result, even a falsy one', async () => {
  const answers = [undefined, false, 0, 1];
  expect(await pollUntil(patient, () => answers.shift())).toBe(0);
});

test('a wait that runs out names its reason and its limit', async () => {
  const message = 'Gave up after 0 ms waiting for the moon to rise.';
  await expect(pollUntil(expired, () => false)).rejects.toThrow(message);
  await expect(within(expired, new Promise(() => undefined))).rejects.toThrow(message);
});

test('inTime hides only the deadline', async () => {
  expect(await inTime(pollUntil(expired, () => false))).toBe(false);
  expect(await inTime(within(patient, Promise.resolve()))).toBe(true);
  await expect(inTime(Promise.reject(new Error('broken')))).rejects.toThrow('broken');
});

test('pollUntilItHolds looks again after a check failure, and ends with the last one', async () => {
  let looks = 0;
  const probe = () =>
    ++looks < 3 ? Promise.reject(new CheckFailure(`look ${looks}`)) : Promise.resolve('held');
  await expect(pollUntilItHolds(expired, probe)).rejects.toThrow('look 1');
  expect(await pollUntilItHolds(patient, probe)).toBe('held');
  await expect(pollUntilItHolds(patient, () => Promise.reject(new Error('a bug')))).rejects.toThrow('a bug');
});
