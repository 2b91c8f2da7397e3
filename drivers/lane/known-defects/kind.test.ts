import { expect, test } from 'vitest';
import { generalise, isSameKind, listFindings } from './kind.ts';

test.each([
  ['observer does not list the run 01KDGZ3V8QW5N2M7R4T6Y9B1XC.', 'observer does not list the run <id>.'],
  ['The run dispatch-x7k2p is still Pending.', 'The run <id> is still Pending.'],
  ['The run e2e-1766778508123-ab1 is still Pending.', 'The run <id> is still Pending.'],
  ['No session 6f1c2a3e-0b4d-4c5e-8f60-123456789abc, at deadbeef.', 'No session <id>, at <id>.'],
  ['No run.json in /tmp/pe2e-aB3xYz/sQw9Er1/project/.a5c/runs/x.', 'No run.json in <path>.'],
  ['Cannot open /data/my temp/pe2e-aB3xYz/sQw9Er1/run.json.', 'Cannot open <path>/run.json.'],
  [String.raw`Cannot open C:\Users\A B\Temp\pe2e-aB3xYz\s1\run.json.`, 'Cannot open <path>/run.json.'],
  [String.raw`"Cannot open D:\\a\\run.json"`, '"Cannot open <path>/run.json"'],
  ['Thrown at file:///srv/app/dist/cli.js:12:7 by /srv/node/bin/node', 'Thrown at <path>/cli.js by <path>'],
  ['Left: /usr/bin/node /srv/node_modules/next/next --port 41234', 'Left: <path> <path> --port <port>'],
  ['No answer at http://127.0.0.1:41234/runs/a1b2c3d4e5.', 'No answer at http://127.0.0.1:<port>/runs/<id>.'],
  ['It did not end within 30.0 s, or 900 ms.', 'It did not end within <duration>, or <duration>.'],
  ['Locked by pid 77 since 2026-03-01T12:00:00.123Z.', 'Locked by pid <number> since <time>.'],
  ['It said "no run 01KDG…".', 'It said "no run …".'],
])('%s is recorded as %s', (message, kind) => {
  expect(generalise(message)).toBe(kind);
  expect(generalise(kind)).toBe(kind);
});

test.each([
  ['run:iterate exited with 1.', 'run:iterate exited with 137.'],
  ['It answers with HTTP 404.', 'It answers with HTTP 500.'],
  ['An error page in place of /orgs/e2e/inbox.', 'An error page in place of /orgs/e2e/runs.'],
  ['No /tmp/pe2e-aB3xYz/run.json.', 'No /tmp/pe2e-aB3xYz/output.json.'],
  ['A file was left: home/.cache.', 'A file was left: home/.ssh.'],
  ['output[0][1] differs.', 'output[1][1] differs.'],
  ['The run is waiting.', 'The run is waiting. It has no task.'],
])('%s is not %s', (one, other) => {
  expect([isSameKind(one, one), isSameKind(one, other), isSameKind(other, one)]).toEqual([
    true,
    false,
    false,
  ]);
});

test('<any> stands for any text, and every other sign for itself', () => {
  const recorded = 'The job <any> failed (a.b).';
  expect(isSameKind(recorded, 'The job brave otter failed (a.b).')).toBe(true);
  expect(isSameKind(recorded, 'The job brave otter failed (a-b).')).toBe(false);
});

test("Playwright's own assertions are told apart by their values", () => {
  const failure = { message: 'expect(received).toBe(expected)', seen: 'Expected: 1\nReceived: 2\nCall log:' };
  expect(listFindings(failure)).toEqual(['expect(received).toBe(expected) Expected: 1 Received: 2']);
});

test('a long message is cut once', () => {
  const kind = generalise('/a b'.repeat(100_000));
  expect([kind.length <= 400, generalise(kind)]).toEqual([true, kind]);
});
