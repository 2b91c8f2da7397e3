import { expect, test } from 'vitest';
import { CheckFailure } from '../core/errors.ts';
import { CONSTRUCTS } from '../platforms/program.ts';
import { INVARIANTS, type Invariant } from './case.ts';
import { countRequests, describeFailure } from './finding.ts';
import { generateCase } from './generate.ts';
import { predict } from './model.ts';
import { replayCase } from './replay.ts';
import { toSavedCase, type SavedCase } from './saved-case.ts';
import { Search, type SearchOptions } from './search.ts';
import { listConstructs } from './shape.ts';
import { smallSubject, type Defects } from './testing/small-platform.ts';
import { Worker } from './worker.ts';

async function search(defects: Defects, options: Partial<SearchOptions> = {}) {
  const one = new Search(await smallSubject(defects), {
    seed: 1,
    kinds: ['programs'],
    cases: 25,
    ...options,
  });
  return Object.assign(one, { findings: await one.run() });
}

test('the first programs use every construct, and none that is turned off', () => {
  const listUsed = (constructs: typeof CONSTRUCTS | (typeof CONSTRUCTS)[number][]) =>
    new Set(
      Array.from({ length: 30 }, (_, index) =>
        listConstructs(predict(generateCase(1, index, constructs)).shape),
      ).flat(),
    );
  const used = listUsed(CONSTRUCTS);
  expect(CONSTRUCTS.filter((name) => !used.has(name))).toEqual(['named-run']);
  expect([...listUsed(['loop', 'catch'])].sort()).toEqual(['catch', 'loop']);
});

/** Each defect needs two requests, so that a finding has something to be shrunk from and to. */
const CONTROLS: Record<Invariant, [what: string, spoil: NonNullable<Defects['afterIteration']>]> = {
  asked: [
    'a request is made once too often',
    ({ tasks: [first, second] }) => Object.assign(second ?? {}, { prompt: first?.prompt }),
  ],
  output: ['the output is not what the answers give', (run) => (run.output = 'other')],
  journal: ['the journal is invalid: it is torn', (run) => (run.faults = ['events: it is torn'])],
  ending: ['the run gets a second ending', (run) => (run.endings = 2)],
  progress: [
    'the run cannot be driven on: It is locked',
    () => {
      throw new CheckFailure('It is locked.');
    },
  ],
  durable: [
    'an accepted answer is lost',
    ({ tasks: [first] }) => Object.assign(first ?? {}, { status: 'requested' }),
  ],
};

const withControl = (invariant: Invariant): Defects => ({
  afterIteration: (run) => run.tasks.length > 1 && CONTROLS[invariant][1](run),
});

test.each(INVARIANTS)('a platform that breaks "%s" gives a finding of two requests', async (invariant) => {
  const { findings } = await search(withControl(invariant), { cases: 6 });
  expect(findings.length).toBeGreaterThan(0);
  for (const finding of findings) {
    expect(finding.violation).toMatchObject({ invariant, what: CONTROLS[invariant][0] });
    expect(countRequests(finding.case)).toBe(2);
  }
});

const TWO_DEFECTS: Defects = {
  afterIteration(run) {
    if (run.tasks.some(({ kind }) => kind === 'approval')) run.endings = 2;
    if (run.state === 'failed') run.failure = 'Something else.';
  },
};

test('one cause is one finding, and the search goes on past it', async () => {
  const { findings } = await search(TWO_DEFECTS);
  expect(findings.map(describeFailure).sort()).toEqual([
    'With a failed task, the run fails with another error than its own.',
    'With an approval, the run gets a second ending.',
    'With an error of its own, the run fails with another error than its own.',
  ]);
});

test('the same seed gives the same findings on any number of cores', async () => {
  const [one, four] = [await search(TWO_DEFECTS, { cores: 1 }), await search(TWO_DEFECTS, { cores: 4 })];
  expect(one.findings).not.toEqual([]);
  expect(four.findings).toEqual(one.findings);
});

test('shards share the cases out', async () => {
  const counts = [];
  for (const index of [1, 2, 3])
    counts.push(
      (await search({}, { kinds: ['programs', 'races'], cases: 16, shard: { index, total: 3 } })).cases,
    );
  expect(counts.map(({ programs }) => programs)).toEqual([4, 4, 4]);
  expect(counts.map(({ races }) => races)).toEqual([2, 1, 1]);
});

test('without a lock, a race loses an answer', async () => {
  const { findings } = await search({ hasNoLock: true }, { kinds: ['races'], cases: 12 });
  expect(findings.map(({ violation }) => violation.invariant)).toContain('durable');
  for (const finding of findings) expect(describeFailure(finding)).toMatch(/^When .* run at once, /);
});

test('a command that fails only once is not a finding, and a wrong record that does says how often', async () => {
  const once = (spoil: NonNullable<Defects['afterIteration']>): Defects => {
    let times = 0;
    return { afterIteration: (run) => times++ === 0 && spoil(run) };
  };
  expect(await search(once(CONTROLS.progress[1]), { cases: 1 })).toMatchObject({
    findings: [],
    dismissed: 1,
  });
  const { findings } = await search(once(CONTROLS.journal[1]), { cases: 1 });
  expect(findings.map(({ showed }) => showed)).toEqual([[1, 4]]);
  expect(findings.map(toSavedCase)).toMatchObject([{ intermittent: true }]);
});

test('a saved case fails while its defect is there, and holds once it is gone', async () => {
  const [saved] = (await search(withControl('output'), { cases: 6 })).findings.map(toSavedCase);
  const replay = async (defects: Defects) => {
    const subject = await smallSubject(defects);
    return replayCase(new Worker(subject, await subject.createSandbox()), saved as SavedCase);
  };
  expect((await replay(withControl('output'))).failure?.violation.invariant).toBe('output');
  expect(await replay({})).toEqual({ hits: 0 });
});
