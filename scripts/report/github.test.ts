import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { tempDir } from '../../drivers/testing/files.ts';
import { renderJobSummary, tellGitHub } from './github.ts';
import { asText } from './markdown.ts';
import { broke, concluded, HOSTILE, played, screen } from './testing/runs.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

async function failing() {
  const location = { file: 'specs/a,b.spec.ts', line: 7 };
  const entries = played('a', [
    { id: 'create.run', warnings: [HOSTILE] },
    { id: 'ui.status', problem: broke(HOSTILE, { seen: HOSTILE }) },
    { id: 'teardown.files', problem: broke(HOSTILE) },
  ]).map((entry) => (entry.type === 'end' ? { ...entry, location } : entry));
  return (await concluded({ entries }, { platform: HOSTILE })).evidence;
}

function inActions(summary: string) {
  vi.stubEnv('GITHUB_ACTIONS', 'true');
  vi.stubEnv('GITHUB_WORKSPACE', path.dirname(process.cwd()));
  vi.stubEnv('GITHUB_STEP_SUMMARY', summary);
}

test('the cause is the one error, on its line from the root of the checkout, and each annotation is one line', async () => {
  const summary = path.join(tempDir(), 'summary');
  inActions(summary);
  const { terminal, text } = screen();
  const evidence = await failing();
  await tellGitHub(terminal, evidence, ['The first try failed.']);
  const commands = text()
    .trimEnd()
    .split('\n')
    .map((line) => /^::(\w+) ([^:]*)::(.*)$/.exec(line)?.slice(1) ?? [line]);
  expect(commands.map(([name]) => name)).toEqual(['error', 'notice', 'warning', 'warning']);
  const [, properties = '', message] = commands[0] ?? [];
  expect(properties.split(',')).toEqual([
    expect.stringMatching(/^title=ui\.status failed%3A product-mock on <img/),
    `file=${path.basename(process.cwd())}/specs/a%2Cb.spec.ts`,
    'line=7',
  ]);
  expect(message).toMatch(/100%250A.*%0A {2}reproduce: rerun a$/);
  expect(text()).not.toContain('##[');
  expect(readFileSync(summary, 'utf8')).toBe(renderJobSummary(evidence, ['The first try failed.']));
});

test('outside Actions nothing is said, and a summary that cannot be written is only a warning', async () => {
  inActions(tempDir());
  vi.stubEnv('GITHUB_ACTIONS', '');
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const { terminal, text } = screen();
  await tellGitHub(terminal, await failing());
  expect([text(), stderr.mock.calls]).toEqual([
    '',
    [[expect.stringContaining('job summary was not written')]],
  ]);
});

test("in the summary, the platform's text is escaped or inside a fence that it cannot close", async () => {
  const markdown = renderJobSummary(await failing());
  const [before = '', fenced, after = '', ...more] = markdown.split(/^````(?:text)?$/m);
  expect([fenced, more]).toEqual([expect.stringContaining('<img src=x'), []]);
  expect(before).toMatch(/^### ❌ product-mock on &#60;img[^]*\*\*FAILED\*\* 1 of 1 test failed/);
  expect(after).toMatch(
    /```sh\nrerun a\n```[^]*\| ui \| ❌ failed \| 1\.0 s \|[^]*- teardown\.files&#58; &#60;img/,
  );
  expect(before + after).not.toMatch(/<|\]\(|^# z|^\s*::/m);
});

test.each(['# a', '- a', '1. a', '=', 'www.a.example', 'https://a.example', '@a', ':smile:', '$a$'])(
  '%s is no markup',
  (text) => {
    expect(asText(text)).toContain('&#');
    expect(asText(text).replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)))).toBe(
      text,
    );
  },
);
