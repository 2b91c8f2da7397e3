import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../../drivers/testing/files.ts';
import { readEvidence } from '../tools/gates/evidence.ts';
import { mergeGate, teardownGate } from '../tools/gates/lane-gates.ts';
import { toRecord } from '../tools/gates/ledger.ts';
import { renderJobSummary } from './github.ts';
import { listRecordNotes } from './known.ts';
import { prepareOutDir } from './out-dir.ts';
import { Progress } from './progress.ts';
import { printSummary } from './summary.ts';
import { broke, concluded, expectValidEvidence, HOSTILE, played, screen } from './testing/runs.ts';
import { formatScope } from './wording.ts';

const terms = { reason: HOSTILE, owner: 'ui team', expires: '2026-03-01' };
const defects = {
  file: 'known.json',
  defects: [
    { test: 'a', check: 'ui.status', failure: 'Still waiting.', ...terms },
    { test: 'a', check: 'teardown.files', failure: 'A file is left.', ...terms },
  ],
  lane: 'product-mock',
  os: 'linux',
  today: '2026-03-01',
};
const failing = played('a', [
  { id: 'ui.status', problem: broke('Still waiting.') },
  { id: 'teardown.files', problem: broke('A file is left.') },
]);
const passing = played('b', ['ui.status', 'teardown.files']);

test('every report shows a known failure as known, and its reason as text', async () => {
  const entries = [...failing, ...passing];
  const { evidence, out, read } = await concluded({ entries, defects });
  expect(evidence).toMatchObject({
    verdict: 'passed',
    failures: [],
    tests: [{ status: 'known' }, { status: 'passed' }],
    known: [{ check: 'ui.status', defect: { owner: 'ui team' } }, { check: 'teardown.files' }],
  });
  expectValidEvidence(JSON.parse(read('evidence.json')));

  const { terminal, text } = screen();
  new Progress(terminal, defects).show(entries);
  printSummary(terminal, evidence, out);
  expect(text()).toMatch(/~ ui +1\.0 s {2}known: Still waiting\./);
  expect(text()).toContain('  ~ ui.status: Still waiting. (ui team, until 2026-03-01)\n');
  expect(text()).toMatch(/5 ui +known[^]*PASSED 1 of 2 tests passed and 1 failed as known/);
  expect(read('junit.xml')).toMatch(
    /failures="0"[^]*<skipped message="known defect: ui\.status: Still waiting\./,
  );
  expect(read('summary.html')).toMatch(/Known defects[^]*Still waiting\.[^]*ui team/);
  expect(renderJobSummary(evidence)).toMatch(/\| Known defect \|[^]*Still waiting\./);
  for (const shown of [read('summary.html'), read('junit.xml'), renderJobSummary(evidence)])
    expect(shown).not.toContain('<img src=x');
});

test('when no test failed, the headline says what did', async () => {
  const headline = async (findings: Parameters<typeof concluded>[0]) =>
    formatScope((await concluded(findings)).evidence);
  expect(await headline({ entries: played('a', ['ui.status']), defects })).toMatch(
    /^2 known defects no longer fail; 1 of 1 test passed/,
  );
  const left = played('install', [{ id: 'teardown.files', problem: broke('A file is left.') }]);
  expect(await headline({ entries: [...passing, ...left] })).toMatch(
    /^teardown\.files failed; 1 of 1 test passed/,
  );
});

test('--adopt says why it left a failure red', async () => {
  const entries = played('a', [{ id: 'install.npm', problem: broke('npm failed.') }]);
  const { evidence } = await concluded({
    entries,
    defects: { ...defects, adopted: { added: 0, removed: 0 } },
  });
  expect(listRecordNotes(evidence)).toContainEqual(expect.stringContaining('never records a failed install'));
});

test('the gates pass known failures, and keep count of them', async () => {
  const [dir, out] = [tempDir(), tempDir()];
  const shards = ['1', '2'].map((name) => path.join(dir, name));
  for (const [index, entries] of [failing, passing].entries()) {
    const subject = { partial: true, playwrightArgs: [`--shard=${index + 1}/2`] };
    await concluded({ entries, defects }, subject, await prepareOutDir(shards[index]));
  }
  expect((await mergeGate(dir, { shards: 2, laneId: ['product-mock'], out })).problems).toEqual([]);
  const merged = path.join(out, 'product-mock');
  const evidence = await readEvidence(path.join(merged, 'evidence.json'));
  expect([evidence.knownDefects?.unjudged, toRecord(evidence)]).toMatchObject([
    [],
    { failures: [], known: 2 },
  ]);
  expect(await teardownGate(merged)).toMatchObject({
    problems: [],
    summary: expect.stringContaining('known'),
  });
  expect(readFileSync(path.join(merged, 'summary.html'), 'utf8')).toContain('Known defects');
});
