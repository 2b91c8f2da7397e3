// a5c-ai/babysitter and its forks: a command line that the caller steps, and a folder for each run.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { CheckFailure } from '../../core/errors.ts';
import {
  STOCK_PROCESSES,
  type DriverContext,
  type JournalFormat,
  type Platform,
  type PlatformDriver,
} from '../driver.ts';
import { verbCaller } from './cli.ts';
import { babysitterCrashes } from './crashes.ts';
import { corrupt, CORRUPTIONS, type Corruption } from './journal/corrupt.ts';
import { duplicateRun } from './journal/duplicate.ts';
import type { SigningSettings } from './journal/signing.ts';
import { babysitterPrograms } from './programs.ts';
import { babysitterJournal, toTask } from './record.ts';

const CORRUPTION_SEED = 1;

export interface BabysitterSettings {
  bin: string;
  /** From the project. */
  runsDir: string;
  signing?: SigningSettings;
  /** For a fork that keeps the verbs and has another format. */
  journal?: JournalFormat;
}

function open(settings: BabysitterSettings, { project, cli, jsonFile, sandbox }: DriverContext): Platform {
  const { bin, signing, journal = babysitterJournal(signing) } = settings;
  const call = verbCaller(cli, bin);
  // Always passed, and absolute: versions differ in their default, and in what a relative path means.
  const runsDir = path.join(project, settings.runsDir);
  const misplaced = new Set<string>();

  const steps: NonNullable<Platform['steps']> = {
    async iterate({ dir }) {
      const { status, nextActions } = await call('run:iterate', dir);
      return { status, tasks: nextActions.map((effect) => toTask(dir, effect)) };
    },
    pending: async ({ dir }) =>
      (await call('task:list', dir, '--pending')).tasks.map((effect) => toTask(dir, effect)),
    async post({ dir }, taskId, result) {
      const [flag, payload] = result.status === 'ok' ? ['--value', result.value] : ['--error', result.error];
      await call('task:post', dir, taskId, '--status', result.status, flag, await jsonFile(payload));
    },
  };

  const replay: NonNullable<Platform['replay']> = {
    async rewind(run) {
      await journal.rewind?.(run);
      const kept = (await journal.read(run)).events?.length ?? 0;
      const { seq } = (await call('run:rebuild-state', run.dir)).metadata.journalHead;
      if (seq !== kept) throw new CheckFailure(`run:rebuild-state stopped at event ${seq} of ${kept}.`);
    },
  };

  const decide =
    (approved: boolean): NonNullable<Platform['approvals']>['approve'] =>
    (run, taskId, feedback) =>
      steps.post(run, taskId, { status: 'ok', value: { approved, feedback } });

  const textFile = async (name: string, text: string): Promise<string> => {
    const file = sandbox.scratchPath(name);
    await writeFile(file, text);
    return file;
  };
  const cutJson = (): Promise<string> => textFile('cut.json', '{ "text": "Half an ans');
  const createAnother = async (inputs: string, ...args: string[]): Promise<unknown> => {
    const entry = `${await textFile('other.mjs', 'export const process = async () => null;')}#process`;
    return call(
      'run:create',
      '--process-id',
      'e2e/other',
      '--entry',
      entry,
      '--inputs',
      inputs,
      '--runs-dir',
      runsDir,
      ...args,
    );
  };
  const guards: NonNullable<Platform['guards']> = {
    'a result that is not JSON': async ({ dir }, taskId) =>
      call('task:post', dir, taskId, '--status', 'ok', '--value', await cutJson()),
    'a result from a file that does not exist': ({ dir }, taskId) =>
      call('task:post', dir, taskId, '--status', 'ok', '--value', sandbox.scratchPath('absent.json')),
    'a result with an unknown status': async ({ dir }, taskId) =>
      call('task:post', dir, taskId, '--status', 'done', '--value', await jsonFile({})),
    'an iteration of a run that does not exist': () => call('run:iterate', path.join(runsDir, 'absent')),
    'a new run whose inputs are not JSON': async () => createAnother(await cutJson()),
    'a new run under the id of an existing one': async ({ id }) =>
      createAnother(await jsonFile({}), '--run-id', id),
  };

  const kinds = CORRUPTIONS.filter((kind) => kind !== 'signature' || signing);
  const corruptions: NonNullable<Platform['corruptions']> = {
    kinds,
    // No checksum covers the end of the journal or a result's file.
    detectable: kinds.filter((kind) => kind !== 'drop-tail' && kind !== 'drift'),
    commands: ['run:status', 'run:events', 'run:rebuild-state', 'run:iterate'],
    apply: ({ dir }, kind) => corrupt(dir, kind as Corruption, CORRUPTION_SEED, signing?.field),
    accepts: async ({ dir }, verb) => (await cli.run(bin, [verb, dir, '--json'])).exitCode === 0,
  };

  return {
    async prepare(scenario) {
      // Ahead of create, since a wrong name is the test's mistake and not the platform's.
      const entry = await scenario.entry();
      return { ...scenario, entry: () => Promise.resolve(entry) };
    },
    async create(scenario) {
      const { name, base } = path.parse(await scenario.entry());
      const { runId: id, runDir } = await call(
        'run:create',
        ...['--process-id', `e2e/${name}`, '--entry', `${base}#${scenario.exportName ?? 'process'}`],
        ...['--inputs', await jsonFile(scenario.inputs), '--runs-dir', runsDir],
        ...(scenario.id ? ['--run-id', scenario.id] : []),
        ...(scenario.unattended ? ['--non-interactive'] : []),
      );
      const dir = path.resolve(project, runDir);
      if (!existsSync(path.join(dir, 'run.json')))
        throw new CheckFailure(`run:create reported the run ${id}, but there is no run.json in ${dir}.`);
      if (path.relative(path.join(runsDir, id), dir)) misplaced.add(dir);
      return { id, dir };
    },
    // A signed event cannot be rewritten.
    duplicate: (settings.journal ?? signing) ? undefined : ({ dir }, id) => duplicateRun(dir, id),
    locate: (id) => path.join(runsDir, id),
    async record(run) {
      const record = await journal.read(run);
      if (misplaced.has(run.dir))
        record.faults?.unshift(`The run is not where layout.runsDir says, but in ${run.dir}`);
      return record;
    },
    steps,
    approvals: { approve: decide(true), reject: decide(false) },
    status: async ({ dir }) => (await call('run:status', dir)).state,
    guards,
    replay: journal.rewind && replay,
    discovery: { events: async (id) => (await call('run:events', id, '--runs-dir', runsDir)).events },
    corruptions: settings.journal ? undefined : corruptions,
    crashes: settings.journal ? undefined : babysitterCrashes(cli, bin),
    verbs: {
      iterate: 'run:iterate',
      pending: 'task:list',
      post: 'task:post',
      events: 'run:events',
      state: 'run:status',
    },
  };
}

export function babysitterDriver(settings: BabysitterSettings): PlatformDriver {
  const { journal } = settings;
  return {
    capabilities: [
      'steps',
      'approvals',
      'rejections',
      'status',
      'guards',
      'discovery',
      ...(!journal || journal.rewind ? (['replay'] as const) : []),
      ...(journal ? [] : (['corruptions', 'crashes'] as const)),
    ],
    lacks: { replay: 'journal.reader has no "rewind"' },
    processes: STOCK_PROCESSES,
    transient: journal ? [] : ['run.lock', '*.tmp', '*.tmp-*'],
    programs: babysitterPrograms,
    start: (context) => open(settings, context),
  };
}
