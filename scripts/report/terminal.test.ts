import { afterEach, expect, test, vi } from 'vitest';
import type { LogEntry } from '../../drivers/lane/log.ts';
import { Progress } from './progress.ts';
import { printSummary } from './summary.ts';
import { printJson } from './terminal.ts';
import { broke, concluded, HOSTILE, played, screen, START } from './testing/runs.ts';
import { formatStage } from './wording.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function showProgress(entries: LogEntry[], options = {}) {
  const { terminal, text } = screen(options);
  const progress = new Progress(terminal);
  entries.forEach((_, index) => progress.show(entries.slice(0, index + 1)));
  progress.finish();
  return text();
}

async function showSummary(findings: Parameters<typeof concluded>[0]) {
  const { terminal, text } = screen();
  const { evidence, out } = await concluded(findings);
  printSummary(terminal, evidence, out);
  return text();
}

test('a test gets a line for each stage, where checks that ran side by side count once', () => {
  const entries = played('a', [
    'create.run',
    'ui.open',
    { id: 'ui.status', durationMs: 1500, problem: broke('Wrong.\nMore.') },
  ]);
  expect(showProgress(entries)).toBe(
    '\na\n  ✓ create     1.0 s  create.run held\n  ✗ ui         2.0 s  Wrong.\n',
  );
});

test('tests that run at once keep their lines apart, and one that never ends says so', () => {
  const [a, b] = [played('a', ['create.run']), played('b', ['ui.open'], broke('Not 2.'))];
  const mixed = [
    ...played('c', ['journal.valid']).slice(0, -1),
    ...a.flatMap((entry, index) => [entry, b[index] ?? entry]),
  ];
  expect(showProgress(mixed)).toMatch(
    /\na\n.*create.*\n\nb\n.*✓ ui.*\n.*✗ test.*Not 2\.\n\nc\n.*journal.*\n.*cut off\.\n$/,
  );
});

test('a failure that a passing test caught is not shown as one', () => {
  const entries = played('a', [{ id: 'create.run', problem: broke('Meant.') }]).slice(0, -1);
  const test = { key: 'a', title: 'a', housekeeping: false };
  expect(showProgress([...entries, { type: 'end', test, at: START, status: 'passed', durationMs: 5 }])).toBe(
    '\na\n  ✓ test        5 ms  passed\n',
  );
});

test('only a terminal gets running totals, within its width, and only one with colours gets escape codes', () => {
  vi.stubEnv('TERM', 'xterm');
  const entries = played('a', ['create.run', 'dispatch.post', 'journal.valid', 'ui.open']);
  const plain = showProgress(entries, { isTTY: true });
  expect(plain).toContain('\r  … create 1.0 s, dispatch 1.0 s, journ\r');
  expect(plain).not.toContain('\x1b');
  expect(plain.replace(/\r.*\r/gs, '')).toBe(showProgress(entries));
  expect(showProgress(entries, { isTTY: true, colours: true })).toContain('\x1b[32m  ✓ \x1b[0m');
});

test('the end gives the verdict, one cause in full with its command, and the rest in a line each', async () => {
  const litter = { id: 'teardown.files', problem: broke('A file is left.', { seen: 'LONG LIST' }) } as const;
  const mute = { id: 'dispatch.agent', problem: broke('No answer.', { seen: 'line\n'.repeat(50) }) } as const;
  const text = await showSummary({
    entries: [
      ...played('a', [{ id: 'ui.status', problem: broke('Still waiting.') }, litter]),
      ...played('b', [mute, litter]),
      ...played('c', [mute]),
    ],
  });
  expect(text).toMatch(
    /FAILED 3 of 3 tests failed.*\n\ndispatch\.agent: No answer\.\n[^]*and 39 more\n {2}test: +b\n {2}reproduce: rerun b\n/,
  );
  expect(text).toContain(
    '  ui.status: Still waiting. (in "a")\n  teardown.files: A file is left. (2 times)\n  dispatch.agent: failed 1 more time\n',
  );
  expect(text).not.toMatch(/LONG LIST|rerun [ac]/);
  expect(text).toMatch(/summary: +.*summary\.html\nevidence: /);
});

test('checks that did not run are counted apart, so that they do not read as failed', async () => {
  const { evidence } = await concluded({ entries: played('a', ['journal.valid']) });
  const checks = evidence.stages.flatMap((stage) => stage.checks);
  const [stage] = evidence.stages.filter(({ name }) => name === 'journal');
  const [held] = checks.filter(({ id }) => id === 'journal.valid');
  if (!stage || !held) throw new Error('The evidence lacks the check.');
  const others = (['failed', 'not-run', 'not-run'] as const).map((status) => ({ ...held, status }));
  expect(formatStage({ ...stage, checks: [held, ...others] }).checks).toBe('1 of 4 checks held, 2 not run');
});

test('a leak is told in full, even after another cause', async () => {
  const leak = { id: 'teardown.secrets', problem: broke('A leak.', { seen: 'in a.zip' }) } as const;
  const text = await showSummary({
    entries: [...played('a', [], broke('Not 2.')), ...played('scan', [leak])],
  });
  expect(text).toMatch(/\nNot 2\.\n[^]*\nteardown\.secrets: A leak\.\n[^]*in a\.zip/);
  expect(text).not.toContain('Also');
});

test('every missing prerequisite is told with its fix', async () => {
  const missing = (name: string) =>
    ({ kind: 'blocked', message: `No ${name}.`, fix: `Get a ${name}.` }) as const;
  expect(await showSummary({ problems: [missing('key'), missing('browser')] })).toMatch(
    /BLOCKED no test ran[^]*Get a key\.\n\nNo browser\.\n.*Get a browser\.\n {2}reproduce: rerun all\n/,
  );
});

test("the platform's text is no command to a terminal or to GitHub's runner, and JSON keeps its value", async () => {
  const entries = played(`::a${HOSTILE}`, [{ id: 'create.run', problem: broke(HOSTILE, { seen: HOSTILE }) }]);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  printJson({ text: HOSTILE });
  const json = String(write.mock.calls[0]?.[0]);
  expect(JSON.parse(json)).toEqual({ text: HOSTILE });
  for (const text of [showProgress(entries), await showSummary({ entries }), json]) {
    expect(text).toContain('stop-commands');
    expect(text).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n]/mu);
  }
});
