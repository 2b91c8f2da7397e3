import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Disturbance } from '../../../drivers/explore/case.ts';
import { CrashMap } from '../../../drivers/explore/crash-map.ts';
import { toFinding } from '../../../drivers/explore/finding.ts';
import { ONE_TASK } from '../../../drivers/explore/generate.ts';
import { readSavedCase } from '../../../drivers/explore/saved-case.ts';
import { smallSubject } from '../../../drivers/explore/testing/small-platform.ts';
import { readDefectRecord } from '../../../drivers/lane/known-defects/file.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { babysitterPrograms } from '../../../drivers/platforms/babysitter/programs.ts';
import { tempDir } from '../../../drivers/testing/files.ts';
import { Interrupt } from '../../interrupt.ts';
import { Terminal } from '../../report/terminal.ts';
import { EXPLORE, judgeFindings } from './known.ts';
import { renderExplorePage } from './page.ts';
import { printResult, toJobSummary } from './print.ts';
import { saveFinding, type ExploreResult } from './result.ts';
import { runSearch } from './session.ts';

const HOSTILE = '<img src=x onerror=alert(1)>\n::error::\x1b[2J ```';

function capture() {
  const lines: string[] = [];
  const write = (text: string) => lines.push(text);
  return { lines, terminal: new Terminal({ isTTY: false, columns: 80, hasColors: () => false, write }) };
}

const crashAt = (file: string): Disturbance => ({
  step: 1,
  verb: 'iterate',
  crash: 'kill',
  point: { action: 'write', nth: 1, file },
});

function crashFinding(file: string, what = 'the run is wedged') {
  const violation = { invariant: 'progress', what, expected: 'progress', seen: HOSTILE } as const;
  const finding = toFinding({
    case: { program: ONE_TASK, disturbance: crashAt(file) },
    violation,
    script: HOSTILE,
  });
  finding.symptoms.add(what);
  return finding;
}

test("a finding is saved, printed and mapped, and the platform's words stay text", async () => {
  const finding = { ...crashFinding('lock'), showed: [2, 6] as [number, number] };
  const reported = await saveFinding(tempDir(), finding, { name: 'p', programs: babysitterPrograms });
  expect(await readSavedCase(reported.repro, [])).toMatchObject({ case: finding.case, intermittent: true });
  expect(readFileSync(reported.repro.replace(/json$/, 'md'), 'utf8')).toContain('It showed in 2 of 6 runs.');

  const map = new CrashMap();
  map.plan(['lock', 'state', 'untried'].map(crashAt));
  map.note(crashAt('lock'), finding);
  map.note(crashAt('state'));
  const result: ExploreResult = {
    ...{ schemaVersion: 1, verdict: 'failed', platform: 'p', seed: 7, cases: 2, casesByKind: { crashes: 2 } },
    ...{
      crashPoints: map,
      findings: [reported],
      leftOut: { loop: 'It is slow.' },
      warnings: [],
      failures: [],
    },
  };
  const page = renderExplorePage({ result, findings: [finding], rows: map.rows, replay: String });
  expect(page).toMatch(/1 of 1 harmful.*href="#finding-1".*1 held.*not tried.*It is slow/s);
  expect(page).not.toContain('<img');

  const { lines, terminal } = capture();
  printResult(terminal, result, String, 'page');
  const printed = lines.join('');
  expect(printed).toContain('When an iteration is killed before it can write lock, the run is wedged.');
  expect(printed).toContain('Left out "loop": It is slow.');
  expect(printed).toContain('FAILED 1 defect was found. Tried 2 crashes at 2 of 3 points.');
  expect(printed).not.toMatch(/^\s*::/m);
  expect(printed).not.toContain('\x1b');
  expect(toJobSummary(result)).toContain('\n````sh\n<img');
});

test('a defect on record is known at any point, until it expires, and another symptom is not', async () => {
  const config = { knownDefects: path.join(tempDir(), 'known.json'), agent: {} } as LaneConfig;
  const read = async (adopt = false) =>
    (await readDefectRecord(EXPLORE, config, adopt)) ?? expect.unreachable();
  const adopted = await judgeFindings(await read(true), [crashFinding('a')], true);
  expect(adopted.added).toBe(1);
  const record = await read();
  const [same, other] = [crashFinding('b'), crashFinding('a', 'an accepted answer is lost')];
  expect(await judgeFindings(record, [same, other])).toEqual({ known: new Set([same]), stale: [], added: 0 });
  expect((await judgeFindings(record, [])).stale).toEqual([]);
  const later = await judgeFindings({ ...record, today: '2999-01-01' }, [same]);
  expect(later).toMatchObject({ known: new Set(), stale: [{ message: expect.stringContaining('expired') }] });
});

test('a search that finds no crash point has not passed', async () => {
  using interrupt = new Interrupt();
  const limits = { seed: 1, cases: 5, only: 'crashes' } as const;
  expect(await runSearch(await smallSubject(), limits, capture().terminal, interrupt)).toMatchObject({
    crashPoints: { found: 0, tried: 0 },
    problems: [
      {
        kind: 'blocked',
        message: 'No crashes were tried. The driver starts no command that could be disturbed.',
      },
    ],
  });
});
