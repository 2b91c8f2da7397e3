import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { scan } from '../../drivers/secrets/scan.ts';
import { sha256 } from '../../drivers/core/files.ts';
import { conceal } from '../../drivers/core/redact.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { mergeGate, teardownGate } from '../tools/gates/lane-gates.ts';
import { prepareOutDir } from './out-dir.ts';
import { basis, broke, concluded, expectValidEvidence, played, START } from './testing/runs.ts';

afterEach(() => vi.restoreAllMocks());

const green = played('a', ['create.run', 'ui.open', 'ui.status', 'teardown.files']);
const moment = (kind: 'frame' | 'screenshot', detail: string, label = 'a moment') => ({
  key: 'a',
  kind,
  at: START,
  label,
  detail,
});

test('the evidence has versions and digests, and meets its schema, which does refuse', async () => {
  const packages = ['b', 'a'].map((name) => ({ name, version: '1.0.0', integrity: `sha512-${name}` }));
  const given = { ...(await basis()), browser: process.execPath };
  const { read } = await concluded({
    entries: played('a', [{ id: 'install.npm', facts: { packages } }]),
    basis: given,
  });
  const evidence = JSON.parse(read('evidence.json'));
  const version = expect.stringMatching(/^\d+\.\d+\.\d+/);
  expect(evidence).toMatchObject({
    versions: {
      platformE2e: version,
      playwright: version,
      npm: version,
      node: process.versions.node,
      browser: expect.stringContaining(process.versions.node),
    },
    digests: {
      config: `sha256:${sha256(readFileSync(given.configFile))}`,
      packages: `sha256:${sha256('a@1.0.0 sha512-a\nb@1.0.0 sha512-b\n')}`,
    },
  });
  expectValidEvidence(evidence);
  expectValidEvidence({ ...evidence, versions: undefined, digests: undefined, ofALaterVersion: 1 });
  expect(() => expectValidEvidence({ ...evidence, verdict: 'fine' })).toThrow();
});

test.each([
  [{ ui: 2000 }, true, 'passed', { exceeded: false }, []],
  [
    { ui: 1999 },
    false,
    'passed',
    { exceeded: true },
    ['The ui stage took 2000 ms, over its budget of 1999 ms.'],
  ],
  [{ ui: 500 }, true, 'failed', { exceeded: true }, []],
])(
  'with the budgets %j and gating %s, the lane has %s',
  async (stages, gating, verdict, budget, warnings) => {
    const { evidence } = await concluded({
      entries: green,
      basis: await basis({ budgets: { stages, gating } }),
    });
    expect([evidence.verdict, evidence.stages[4]]).toMatchObject([
      verdict,
      { status: verdict, budget, warnings },
    ]);
    expect(evidence.failures.map(({ message }) => message)).toEqual(
      verdict === 'failed' ? ['The ui stage took 2.0 s, over its budget of 500 ms.'] : [],
    );
    expectValidEvidence(evidence);
  },
);

test('a stage that failed is not blamed for its time too, and a slow teardown has left nothing', async () => {
  const { evidence, out } = await concluded({
    entries: played('a', [{ id: 'ui.open', problem: broke('Timed out.') }, 'teardown.files']),
    basis: await basis({ budgets: { stages: { ui: 1, teardown: 1 }, gating: true } }),
  });
  expect(evidence).toMatchObject({
    cause: 0,
    failures: [{ check: 'ui.open' }, { stage: 'teardown', overBudget: true }],
  });
  expect((await teardownGate(out)).problems).toEqual([]);
});

test.each([
  [{ ui: '30s' }, /budgets\.stages\.ui: must be a whole number of milliseconds/],
  [{ iu: 5 }, /budgets\.stages.*iu/],
])('the budget %j is refused by name', async (stages, message) => {
  await expect(basis({ budgets: { stages } })).rejects.toThrow(message);
});

test("merged shards get one page, one JUnit file and one summary, and a budget counts every shard's time", async () => {
  const [dir, out] = [tempDir(), tempDir()];
  const given = await basis({ budgets: { stages: { install: 1500, ui: 1500 }, gating: true } });
  for (const shard of [1, 2]) {
    const entries = [...played('install', ['install.npm']), ...played(`test ${shard}`, ['ui.open'])];
    const moments = [{ ...moment('frame', '{}', `frame of ${shard}`), key: `test ${shard}` }];
    const folder = await prepareOutDir(path.join(dir, String(shard)));
    const { evidence } = await concluded(
      { entries, moments, basis: given },
      { partial: true, playwrightArgs: [`--shard=${shard}/2`] },
      folder,
    );
    expect(evidence.verdict).toBe('passed');
  }
  const { problems, markdown } = await mergeGate(dir, { shards: 2, laneId: ['product-mock'], out });
  const read = (file: string) => readFileSync(path.join(out, 'product-mock', file), 'utf8');
  expect(problems).toEqual(['product-mock: The ui stage took 2.0 s, over its budget of 1.5 s.']);
  expect(markdown).toMatch(/FAILED.* 2 of 2 tests passed.* 2 shards/);
  expect(read('summary.html')).toMatch(/over its 1.5 s budget[^]*frame of 1[^]*frame of 2/);
  expect(read('junit.xml')).toContain('tests="3" failures="1"');
  expectValidEvidence(JSON.parse(read('evidence.json')));
});

const SECRET = 'canary-0123456789';
/** The scan knows this spelling, and redaction does not. */
const WRAPPED = `${SECRET.slice(0, 9)}\n${SECRET.slice(9)}`;
const PICTURE = moment('screenshot', 'AAAAPICTURE0');

test.each([
  [
    'as it is',
    { entries: played('a', [{ id: 'ui.open', note: SECRET }]), moments: [moment('frame', SECRET), PICTURE] },
    'passed',
    1,
  ],
  ['wrapped, in a frame', { entries: green, moments: [moment('frame', WRAPPED), PICTURE] }, 'failed', 1],
  ['wrapped, in a message', { entries: played('a', [], broke(WRAPPED)), moments: [PICTURE] }, 'failed', 0],
])('a secret %s reaches none of the files', async (_, findings, verdict, tests) => {
  const secrets = [{ variable: 'TOKEN', value: SECRET }];
  conceal([SECRET]);
  const { evidence, out, read } = await concluded(
    { ...findings, basis: await basis({}, secrets) },
    { playwrightArgs: ['--shard', '1/1'] },
  );
  expect(await scan(out, secrets)).toEqual({ files: 4, hits: [], unreadable: [] });
  expect([evidence.verdict, evidence.tests.length]).toEqual([verdict, tests]);
  expect(evidence.failures.map(({ check }) => check)).toEqual(
    verdict === 'failed' ? ['teardown.secrets'] : [],
  );
  expect(read('summary.html').includes(PICTURE.detail)).toBe(verdict === 'passed');
});

test('the page links a trace only while it is there, and keeps both ends of a long test', async () => {
  const out = writeFiles(tempDir(), { 'artifacts/a #1/trace.zip': '' });
  const entries = [...played('a', ['ui.open']), ...played('b', ['ui.open'])].map((entry) =>
    entry.type === 'begin'
      ? {
          ...entry,
          playwright: { id: 'id', outputDir: path.join(out, 'artifacts', `${entry.test.key} #1`) },
        }
      : entry,
  );
  const moments = Array.from({ length: 300 }, (_, index) => ({
    ...moment('frame', '', `frame ${index}.`),
    at: START + index,
  }));
  const page = (await concluded({ entries, moments }, {}, out)).read('summary.html');
  expect(page.match(/href="[^"]*(trace|report)[^"]*"/g)).toEqual(['href="./artifacts/a%20%231/trace.zip"']);
  expect(['frame 0.', 'frame 150.', 'frame 299.', '100 more'].map((text) => page.includes(text))).toEqual([
    true,
    false,
    true,
    true,
  ]);
});

test('a new run moves every file of the last one aside', async () => {
  const { out } = await concluded({ entries: green }, { playwrightArgs: ['--shard=1/2'] });
  const files = readdirSync(out);
  await prepareOutDir(out);
  const [aside = ''] = readdirSync(path.join(out, 'previous'));
  expect([files.length, readdirSync(out), readdirSync(path.join(out, 'previous', aside))]).toEqual([
    4,
    ['previous'],
    files,
  ]);
});

test('a page that cannot be written changes no verdict', async () => {
  const out = tempDir();
  mkdirSync(path.join(out, 'summary.html'));
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  expect((await concluded({ entries: green }, {}, out)).evidence.verdict).toBe('passed');
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining('summary.html was not written'));
  expect(readdirSync(out)).toEqual(['evidence.json', 'junit.xml', 'summary.html']);
});
