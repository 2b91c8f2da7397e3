import { expect, test } from 'vitest';
import { harnessSchema } from '../../../drivers/agents/harnesses/harness-schema.ts';
import { amp } from '../../../drivers/agents/harnesses/presets/amp.ts';
import { codex } from '../../../drivers/agents/harnesses/presets/codex.ts';
import { drawTable, judgeCells, readOutcome, type Outcome } from './cells.ts';
import { rehearseMatrix } from './rehearse.ts';

const refused = { verdict: 'failed', failures: [{ message: 'No key', class: 'auth-expired' }] };

test.each([
  [codex, { verdict: 'passed', failures: [] }, { status: 'passed' }],
  [codex, refused, { status: 'failed', reason: 'No key' }],
  [amp, refused, { status: 'not-applicable', reason: expect.stringContaining("vendor's login") }],
  [amp, { verdict: 'failed', failures: [{ message: 'Crash' }] }, { status: 'failed', reason: 'Crash' }],
  [
    codex,
    { verdict: 'blocked', failures: [{ message: 'Later' }, { message: 'No\nBun' }], cause: 1 },
    { status: 'blocked', reason: 'No Bun' },
  ],
  [codex, 'half a verd', { status: 'failed', reason: 'The lane ended without a verdict.' }],
])('result %# of a lane is read', (preset, result, outcome) => {
  expect(readOutcome(harnessSchema.parse(preset), JSON.stringify(result))).toEqual(outcome);
});

test.each<[Outcome['status'][], string]>([
  [['passed', 'not-applicable'], 'passed'],
  [['not-applicable'], 'blocked'],
  [['passed', 'blocked'], 'blocked'],
  [['blocked', 'failed', 'passed'], 'failed'],
])('%j is %s', (statuses, verdict) => {
  expect(judgeCells(statuses.map((status) => ({ status })))).toBe(verdict);
});

test('the table gives each reason once', () => {
  const lacking = { status: 'not-applicable', reason: 'No plugin.' } as const;
  expect(
    drawTable([
      { harness: 'pi', mode: 'acp', status: 'passed' },
      { harness: 'pi', mode: 'hooks', ...lacking },
      { harness: 'openclaw', mode: 'acp', status: 'blocked', reason: 'No Node.' },
      { harness: 'openclaw', mode: 'hooks', ...lacking },
    ]),
  ).toEqual([
    'harness    acp           hooks',
    'pi         passed        n/a [1]',
    'openclaw   blocked [2]   n/a [1]',
    '',
    '[1] No plugin.',
    '[2] No Node.',
  ]);
});

test.each([
  [{ harness: ['cursor', 'nobody'] }, /"nobody" is not among claude-code/],
  [{ dispatchMode: ['vanilla'] }, /"vanilla" is not among acp, vanilla-ni, bp-bridged-hooks/],
])('%j is refused before any lane runs', async (flags, message) => {
  await expect(rehearseMatrix({ demo: true, ...flags }, [])).rejects.toThrow(message);
});
