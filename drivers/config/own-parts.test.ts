import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ownFile } from '../core/own-files.ts';
import type { Moment } from '../core/tracer.ts';
import { toInstallRequest } from '../install/request.ts';
import { readerJournal } from '../platforms/commands/reader.ts';
import { traceEvents } from '../lane/chain/record.ts';
import { laneChecks, smokeChecks } from '../lane/applicable.ts';
import { Target } from '../lane/chain/target.ts';
import { completed, created, runWith } from '../testing/journals.ts';
import { callOwn } from '../core/user-code.ts';
import { selectLane, resolveConfig } from './resolve.ts';

const file = path.resolve('/repo/platform.config.ts');
const bare = { name: 'x', workspace: '.', scopes: ['@x'], packages: ['@x/cli'] };
const lane = (config: object, name = 'product-mock', settings = {}) =>
  selectLane(resolveConfig({ ...bare, ...config }, file, { lane: name, settings }), name);

const nothing = () => undefined;
const commands = { create: nothing, iterate: nothing, pending: nothing, post: nothing };
const board = {
  package: '@x/board',
  command: ['board'],
  runPath: '/{id}',
  readList: nothing,
  readRun: nothing,
};
const own = {
  layout: { runsDir: 'runs' },
  orchestrator: { bin: 'x', commands },
  journal: { reader: { read: nothing } },
  surfaces: { board },
};
const driver = { capabilities: ['steps'], start: nothing };
const required = (plan: object) =>
  Object.entries(plan).flatMap(([id, wanted]) => (wanted === true ? id : []));

test('stages that are left out need no field, and give their checks a reason', () => {
  const config = lane({ stages: ['install', 'teardown'] });
  for (const plan of [laneChecks(config, {}), smokeChecks(config)]) {
    expect(required(plan).filter((id) => !id.startsWith('install.'))).toEqual([
      'teardown.processes',
      'teardown.files',
    ]);
    expect(plan['create.run']).toBe('"stages" in the config leaves out create');
  }
});

test("a preset's UI is not installed without its stage, and a live lane needs no harness without dispatch", () => {
  const preset = { preset: 'fabric', scopes: ['@fabricstack'], packages: ['@fabricstack/cli'] };
  const install = { routed: { registry: 'http://registry.invalid/' } };
  const config = lane({ ...preset, install, stages: ['install', 'teardown'] }, 'product-live');
  expect([toInstallRequest(config).packages, config.agent.harness]).toEqual([
    ['@fabricstack/cli'],
    undefined,
  ]);
});

test("the config's own parts pass through the merges as they are, and what they lack is not required", () => {
  class Reader {
    read = nothing;
  }
  const reader = new Reader();
  const notApplicable = { 'dispatch.file': 'no agent writes here' };
  const config = lane({ ...own, journal: { reader }, notApplicable }, 'product-mock', {
    journal: { ledger: false },
  });
  expect(config.journal.reader).toBe(reader);
  expect(toInstallRequest(config).packages).toEqual(['@x/cli', '@x/board']);
  expect(laneChecks(config, {})).toMatchObject({
    ...notApplicable,
    'journal.replay': 'journal.reader has no "rewind"',
    'journal.discovered': 'orchestrator.commands has no "events"',
    'ui.approve': 'board: the config gives it no "approve"',
    'ui.pending': true,
    'ui.recovery': 'board: the config does not list it under "can"',
  });
  expect(smokeChecks(config)['journal.replay']).toBe('journal.reader has no "rewind"');
});

test('the released fields and the entries of "surfaces" become one list, which says what no UI can show', () => {
  const server = { package: '@x/web', command: ['web'] };
  const surfaces = { threads: { ...server, pageObject: 'threads' } };
  const shipped = { threads: { traits: { cannot: { 'ui.events': 'it has none' } } } };
  const alone = lane({ ...own, surfaces });
  expect(toInstallRequest(alone).packages).toEqual(['@x/cli', '@x/web']);
  expect(laneChecks(alone, shipped)).toMatchObject({ 'ui.events': 'threads: it has none', 'ui.text': true });
  const both = lane({ ...own, surfaces, observer: server });
  expect(both.surfaces.map(({ pageObject }) => pageObject)).toEqual(['observer', 'threads']);
  expect(laneChecks(both, shipped)['ui.events']).toBe(true);

  const cluster = { consoleUrl: 'http://127.0.0.1:1', urls: { threads: 'http://127.0.0.1:2' } };
  expect(lane({ ...own, surfaces, cluster }, 'cluster').surfaces).toMatchObject([
    { name: 'console-web', url: cluster.consoleUrl },
    { name: 'threads', url: cluster.urls.threads },
  ]);
  expect(() => lane({ ...own, cluster }, 'cluster')).toThrow('cluster.urls.threads: is not in "surfaces"');
});

test.each(['launcher', 'plugin'])('a lane that dispatches by %s requires no check of sessions', (via) => {
  const demo = ownFile('fixtures/reference-platform/platform.config.json');
  const settings = { agent: { harness: 'claude-code' }, dispatch: { via } };
  const config = selectLane(
    resolveConfig(JSON.parse(readFileSync(demo, 'utf8')), demo, { lane: 'product-mock', settings }),
    'product-mock',
  );
  const ids = required(laneChecks(config, {}));
  expect(ids).toContain('dispatch.agent');
  for (const id of ['dispatch.close', 'journal.conversation', 'ui.prompt']) expect(ids).not.toContain(id);
});

test("the required checks follow from the driver's capabilities and stock processes", () => {
  const stages = ['install', 'create', 'dispatch', 'journal', 'teardown'];
  const plan = (more: object) => laneChecks(lane({ stages, driver: { ...driver, ...more } }), {});
  const ofRuns = (more: object) => required(plan(more)).filter((id) => !/^(install|teardown)/.test(id));
  const always = ['create.run', 'journal.valid', 'journal.state'];
  const beyond = (more: object) => ofRuns(more).filter((id) => !always.includes(id));
  const steps = ['dispatch.iterate', 'dispatch.agent', 'dispatch.post'];

  expect(ofRuns({ capabilities: [] })).toEqual(always);
  expect(beyond({ capabilities: ['turns'] })).toEqual([
    'dispatch.agent',
    'create.ready',
    'dispatch.permission',
    'dispatch.cancel',
    'dispatch.failure',
    'dispatch.close',
    'journal.conversation',
  ]);
  expect(beyond({})).toEqual(steps);
  expect(beyond({ processes: ['one-task'] })).toEqual([...steps, 'dispatch.output', 'dispatch.file']);
  expect(beyond({ capabilities: ['steps', 'replay', 'discovery'] })).toEqual([
    ...steps,
    'journal.replay',
    'journal.discovered',
  ]);
  expect(plan({ lacks: { discovery: 'jobs have no index' } })).toMatchObject({
    'dispatch.file': 'the driver has no stock process "one-task"',
    'journal.replay': 'the driver has no "replay"',
    'journal.discovered': 'jobs have no index',
  });
});

test('journal.ledger is another name for journal.corruptions', () => {
  const config = lane({
    orchestrator: { bin: 'x' },
    layout: own.layout,
    surfaces: { board },
    journal: { ledger: true },
  });
  expect(config.journal.corruptions).toBe(true);
});

test('a golden is required only of a lane that has a corpus and a scripted agent', () => {
  const goldens = { dir: 'goldens' };
  const wanted = (config: object, name?: string) =>
    laneChecks(lane({ ...own, ...config }, name), {})['journal.golden'];
  expect([wanted({}), wanted({ goldens })]).toEqual([undefined, true]);
  expect(wanted({ goldens }, 'product-live')).toMatch(/real harness/);
});

test.each([
  [{ stages: ['install'] }, /stages: must have "install" and "teardown"/],
  [{ stages: ['install', 'ui', 'teardown'] }, /stages: "ui" needs "journal"/],
  [{ stages: ['install', 'test', 'teardown'] }, /stages\.1: .*"create"/],
  [{ orchestrator: undefined }, /orchestrator: is missing, and the stage "create" needs it/],
  [{ surfaces: {} }, /observer: is missing, and the stage "ui" needs it/],
  [
    { orchestrator: { bin: 'x', commands: { create: nothing } } },
    /commands\.iterate: is missing, and the stage "dispatch"/,
  ],
  [
    { orchestrator: { bin: 'x', commands: { ...commands, create: ['new'] } } },
    /commands\.create: must be a function/,
  ],
  [
    { orchestrator: { bin: 'x', commands: { ...commands, event: nothing } } },
    /commands\.event: unknown field/,
  ],
  [{ journal: { reader: './reader.js' } }, /journal\.reader: must be an object of functions/],
  [{ journal: { ...own.journal, ledger: true } }, /journal\.ledger: works only with babysitter's/],
  [{ surfaces: { board: { ...board, readRun: undefined } } }, /surfaces\.board\.readRun: is missing/],
  [{ surfaces: { board: { ...board, pageObject: 'observer' } } }, /board\.runPath: has no use beside/],
  [{ surfaces: { board: { ...board, runPath: '/run' } } }, /surfaces\.board\.runPath: .*\{id\}/],
  [{ surfaces: { board: { ...board, package: '@y/b' } } }, /surfaces\.board\.package: "@y\/b" is outside/],
  [{ surfaces: { board: { ...board, cannot: { 'ui.mirror': 'no' } } } }, /cannot\.ui\.mirror: unknown field/],
  [{ notApplicable: { 'teardown.files': 'no' } }, /notApplicable\.teardown\.files: unknown field/],
  [{ driver }, /driver: takes the place of orchestrator\.commands/],
  [{ driver: { start: nothing } }, /driver\.capabilities: is missing/],
  [{ driver: { ...driver, capabilities: ['step'] } }, /driver\.capabilities\.0: .*"steps"/],
  [{ driver: { ...driver, start: undefined } }, /driver\.start: is missing/],
  [{ driver: './driver.js' }, /driver: .*expected object/],
  [{ goldens: { cutoff: 'v1' } }, /goldens\.dir: is missing/],
])('%j is refused by field', (change, message) => {
  expect(() => lane({ ...own, ...change })).toThrow(message);
});

test('a function of the config that throws, or gives the wrong shape, is named', async () => {
  await expect(callOwn('a.b', z.string(), () => JSON.parse('{'))).rejects.toThrow("The config's a.b threw: ");
  await expect(callOwn('a.b', z.object({ id: z.string() }), () => ({}))).rejects.toThrow(
    /a\.b .* wrong shape: id: /,
  );
});

const recordedAt = '2026-01-01T00:00:00.000Z';
const reading = (...seqs: number[]) => ({
  state: 'created' as const,
  events: seqs.map((seq) => ({ seq, type: 'tick', recordedAt })),
});

test.each([
  [[1, 2], []],
  [[], ['There are no events']],
  [[1, 3], ['Event 3 stands where event 2 belongs']],
])('whatever the reader, the events %j have the faults %j', async (seqs, faults) => {
  expect((await readerJournal({ read: () => reading(...seqs) }).read({ id: 'a', dir: '' })).faults).toEqual(
    faults,
  );
});

test('events reach the tracer by either reader, and a broken journal fails nothing', async () => {
  const traced = async (config: object, ...dirs: string[]) => {
    const moments: Moment[] = [];
    const tracer = { moment: (moment: Moment) => moments.push(moment) };
    const target = new Target({
      config: lane({ ...own, ...config }),
      sandbox: { tracer, project: '.' },
    } as never);
    target.runs.push(...dirs.map((dir) => ({ id: 'a', dir, target })));
    await traceEvents(target);
    return moments;
  };
  const at = Date.parse(recordedAt);
  expect(await traced({ journal: {} }, runWith(created, completed))).toMatchObject([
    { kind: 'event', at, label: 'RUN_CREATED' },
    { kind: 'event', at, label: 'RUN_COMPLETED', detail: 'Event 2 of run a: {}' },
  ]);
  const read = ({ dir }: { dir: string }) => (dir === 'good' ? reading(1) : JSON.parse('{'));
  expect(await traced({ journal: { reader: { read } } }, 'bad', 'good')).toMatchObject([
    { at, label: 'tick' },
  ]);
});
