import { describe, expect, test } from 'vitest';
import {
  at,
  entry,
  facts,
  FLAKE,
  iso,
  LANE,
  supportMatrix,
  night,
  nights,
  TWIN,
} from '../../testing/ledger.ts';
import type { LedgerRecord } from './ledger.ts';
import { listCells, listLanes } from './matrix.ts';
import { allGreenGate, freshnessGate, matrixGate, promotionGate, quarantineGate } from './verdicts.ts';

type Given = Parameters<typeof facts>;
const blocks = (...given: Given) => freshnessGate(facts(...given)).problems.join(' ');
const states = (...given: Given) =>
  quarantineGate(facts(...given))
    .table.slice(1)
    .map((row) => row[3]);

test('a lane with known defects blocks no release, and is not all green', () => {
  const records = [night(0, LANE, [], { known: 2 }), night(0, TWIN)];
  expect([blocks(records, at(0)), allGreenGate(facts(records, at(0))).problems]).toEqual([
    '',
    [`${LANE} is known: it has 2 known failures.`],
  ]);
});

test('a lane is flaky, is proposed, is quarantined, has five greens, and is out', () => {
  const flaky = '...x.......x.x';
  expect([states(nights(flaky), at(13)), blocks(nights(flaky), at(13))]).toEqual([
    ['proposed'],
    expect.stringContaining('ui.status failed'),
  ]);

  const entries = [entry(13, 27)];
  expect([states(nights(flaky), at(13), entries), blocks(nights(flaky), at(13), entries)]).toEqual([
    ['in force'],
    '',
  ]);
  expect(states(nights(`${flaky}....x....`), at(22), entries)).toEqual(['in force']);
  expect(allGreenGate(facts(nights(`${flaky}....`), at(17), entries)).problems).toEqual([
    expect.stringContaining('is quarantined'),
  ]);

  expect(states(nights(`${flaky}.....`), at(18), entries)).toEqual(['released']);
  expect(allGreenGate(facts(nights(`${flaky}.....`), at(18), entries)).problems).toEqual([]);
  expect(blocks(nights(`${flaky}.....x`), at(19), entries)).toContain('its quarantine is released');
});

test('a lane whose quarantine expires a third time blocks the train, even on a green night', () => {
  const upTo = (day: number) => nights('x.'.repeat(22).slice(0, day + 1));
  for (const renewals of [0, 1, 2]) {
    const end = 14 * (renewals + 1);
    const entries = [entry(0, end, { renewals })];
    expect(blocks(upTo(end), at(end), entries)).toBe('');
    expect(blocks(upTo(end), at(end) + 1, entries)).toMatch(
      renewals < 2 ? /quarantine is expired/ : /used its 2 renewals/,
    );
  }
  expect(blocks(upTo(43), at(43), [entry(0, 42, { renewals: 2 })])).toContain('used its 2 renewals');
  expect(blocks(upTo(43), at(43), [entry(0, 50, { renewals: 3 })])).toContain('used its 2 renewals');
  expect(quarantineGate(facts(upTo(43), at(43), [entry(0, 42, { renewals: 2 })])).problems).toHaveLength(1);
});

test.each([
  ['13 of 14', '.............x', []],
  ['12 of 14', '.x...........x', ['proposed']],
  ['none of 14', 'xxxxxxxxxxxxxx', []],
  ['too few runs', 'x.x.x.x.x.x.x', []],
  ['a flake before the last 14', 'x.............x', []],
])('with %s, the proposals are as the rule says', (_, signs, expected) => {
  expect(states(nights(signs), at(signs.length))).toEqual(expected);
});

describe('a quarantine does not hide', () => {
  const hard = (check?: string) => [{ class: 'red', check, hard: true }];
  test.each<[string, LedgerRecord[], object]>([
    ['a set-up error or an interrupt', [night(0, LANE, hard())], {}],
    ['a leak that a re-run followed', [night(0, LANE, hard('teardown.secrets')), night(0.1, LANE)], {}],
    ['another check than its own', [night(0, LANE, [FLAKE])], { check: 'ui.stream' }],
    ['a missing lane', [], {}],
    ['a rehearsal', [night(0, LANE, [], { rehearsal: true })], {}],
    ['a run of some tests', [night(0, LANE, [], { partial: true })], {}],
    [
      'anything, with a term over 14 days',
      [night(0, LANE, [FLAKE])],
      { expiresAt: new Date(at(14) + 1).toISOString() },
    ],
    [
      'anything, with its renewals taken in advance',
      [night(0, LANE, [FLAKE])],
      { expiresAt: iso(42), renewals: 2 },
    ],
  ])('%s', (_, records, more) => {
    expect(blocks([...records, night(0, TWIN)], at(0.5), [entry(0, 14, more)])).toContain(`${LANE} is red`);
  });
});

describe('freshness', () => {
  test('holds for exactly 24 hours', () => {
    expect([blocks(nights('.'), at(1)), blocks(nights('.'), at(1) + 1)]).toEqual([
      '',
      expect.stringContaining('more than 24 h'),
    ]);
  });

  test('needs a scheduled run, and takes nothing from an older one or from the future', () => {
    expect(blocks([], at(0))).toContain('no scheduled Tier-1 run');
    expect(
      blocks(
        nights('.').map((record) => ({ ...record, trigger: 'workflow_dispatch' })),
        at(0),
      ),
    ).toContain('no scheduled');
    expect(blocks([...nights('.'), night(0.5, TWIN, [], { runId: 'newer' })], at(0.6))).toContain(
      `${LANE} is red: it has no result`,
    );
    expect(blocks(nights('x.'), at(0.5))).toContain('is red');
  });

  test('counts one re-run and no second', () => {
    const tries = (...signs: string[]) => [
      night(0, TWIN),
      ...signs.map((sign, index) => night(index / 10, LANE, sign === 'x' ? [FLAKE] : [])),
    ];
    expect([blocks(tries('x', '.'), at(0.5)), blocks(tries('x', 'x', '.'), at(0.5))]).toEqual([
      '',
      expect.stringContaining('is red'),
    ]);
  });
});

describe('the matrix', () => {
  const fixture = (to: number, renewals = 0) => ({
    status: 'fixture-blocked',
    issue: '#9',
    expiresAt: iso(to),
    renewals,
  });
  test.each<[object | undefined, boolean, boolean]>([
    [{ status: 'unsupported-by-vendor', evidence: 'a test' }, false, true],
    [undefined, false, false],
    [{ status: 'blocked', issue: 9 }, true, false],
    [fixture(14), false, false],
    [fixture(14.001), true, false],
    [fixture(-0.001), true, false],
    [fixture(5, 3), true, false],
  ])('the cell %j blocks a release: %s; is all green: %s', (windows, gating, green) => {
    const given = facts(nights('.'), at(0), [], supportMatrix({ windows }));
    expect(
      [matrixGate(given), freshnessGate(given), allGreenGate(given)].map(
        ({ problems }) => problems.length > 0,
      ),
    ).toEqual([gating, gating, !green]);
  });

  test('Tier 2 runs nightly on ubuntu and weekly everywhere, and gates nothing', () => {
    const given = facts(
      nights('.'),
      at(0),
      [],
      supportMatrix(
        {},
        {
          pi: { tier: 2, ubuntu: 'supported', macos: 'supported', windows: { status: 'blocked', issue: 1 } },
        },
      ),
    );
    const ids = (schedule: 'nightly' | 'weekly') =>
      listLanes(listCells(given.matrix, given.now), schedule).map(({ id }) => id);
    expect([ids('nightly'), ids('weekly')]).toEqual([
      [LANE, TWIN, 'pi/ubuntu/vanilla-ni'],
      ['pi/ubuntu/vanilla-ni', 'pi/macos/vanilla-ni'],
    ]);
    expect(freshnessGate(given).problems).toEqual([]);
  });
});

test.each([
  ['..............', ''],
  ['.............', '13 of 14'],
  ['x..............', ''],
  ['.x.............', '13 of 14'],
  ['....... .......', '7 of 14'],
  ['..............  ', '0 of 14'],
  ['.......p.......', '7 of 14'],
  ['', 'no recent run'],
])('product-mock after "%s" is promoted, or has "%s"', (signs, why) => {
  const records = Array.from(signs).flatMap((sign, day) =>
    sign === ' '
      ? []
      : night(
          day,
          'product-mock/ubuntu',
          sign === 'x' ? [FLAKE] : [],
          sign === 'p' ? { trigger: 'pull_request' } : {},
        ),
  );
  expect(promotionGate(facts(records, at(signs.length - 1))).problems).toEqual(
    why ? [expect.stringContaining(why)] : [],
  );
});
