import { expect, test } from 'vitest';
import type { Crash, Point } from './case.ts';
import { listCrashes, listRaces } from './disturbances.ts';
import { explains, listCauses, toFinding, type Failure } from './finding.ts';
import { ONE_TASK } from './generate.ts';
import { maskPath } from './watched-sandbox.ts';
import type { SurveyedStep } from './worker.ts';

const points: Point[] = [
  { action: 'create', nth: 1, file: 'a.json.tmp-*' },
  { action: 'write', nth: 1, file: 'a.json.tmp-*' },
  { action: 'rename', nth: 1, file: 'a.json' },
];
const step: SurveyedStep = { verb: 'post', points, rivals: ['iterate'], ms: 100 };

test('every point is killed first, and then gets each other crash that can happen there', () => {
  const names = listCrashes(1, [step], new Map()).map(({ crash, point }) => `${crash} ${point?.action}`);
  expect(names.slice(0, 3).sort()).toEqual(['kill create', 'kill rename', 'kill write']);
  expect(names.slice(3).sort()).toEqual([
    'fail create',
    'fail rename',
    'fail write',
    'full create',
    'full write',
    'tear write',
  ]);
});

test('where no write can be seen, a command is killed at seeded moments of its life', () => {
  const list = (seed: number) =>
    listCrashes(seed, [{ ...step, points: [] }], new Map()).map(({ afterMs }) => afterMs ?? NaN);
  expect(list(1)).toHaveLength(12);
  expect(list(1).every((ms) => ms >= 0 && ms <= 100)).toBe(true);
  expect(list(1)).toEqual(list(1));
  expect(list(1)).not.toEqual(list(2));
});

test('a rival runs while the first command is paused at a point, or else freely', () => {
  const list = (one: SurveyedStep) => listRaces(1, [one], new Map()).map(({ point }) => point?.action);
  expect(list(step).sort()).toEqual(['create', 'rename']);
  expect(list({ ...step, points: [] })).toEqual([undefined]);
});

test('kills that leave the same unfinished file have one cause, and a failed write there has another', () => {
  const failure = (crash: Crash, index: number, what: string): Failure => ({
    case: { program: ONE_TASK, disturbance: { step: 2, verb: 'post', crash, point: points[index] } },
    violation: { invariant: 'journal', what, expected: '', seen: '' },
  });
  const first = failure('kill', 1, 'a gap');
  const finding = { ...toFinding(first), causes: new Set(listCauses(first)) };
  expect(explains(finding, failure('kill', 2, 'a refusal'))).toBe(true);
  expect(explains(finding, failure('full', 0, 'a gap'))).toBe(true);
  expect(explains(finding, failure('fail', 2, 'a refusal'))).toBe(false);
});

test('the path of a point is the same in every run', () => {
  expect(maskPath('project\\runs\\run\\journal\\000002.01MB0Q5BGMBMT5AC5T1MXQRWTD.json.tmp-160-179854')).toBe(
    'runs/run/journal/*.json.tmp-*',
  );
});
