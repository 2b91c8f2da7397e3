import { expect, test } from 'vitest';
import { platformSeconds } from './lane.ts';

const spans = [
  { what: 'npm', from: 0, ms: 5000 },
  { what: 'orchestrator', from: 5000, ms: 100 },
  { what: 'orchestrator', from: 5100, ms: 200 },
  { what: 'observer', from: 6000, ms: 300 },
  { what: 'console-web', from: 6100, ms: 300 },
  { what: 'page', from: 7000, ms: 200 },
  { what: 'harness', from: 8000, ms: 9000 },
];

test("npm and the wait for the mock agent are not the platform's time, and an overlap counts once", () => {
  expect(platformSeconds(spans)).toBe(1);
});

test('a lane whose steps are not recognised gives no figure', () => {
  expect(() => platformSeconds(spans.filter(({ what }) => what !== 'page'))).toThrow('no step of page');
});
