import { existsSync, lstatSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { os } from '../../../drivers/core/os/index.ts';
import { selectDriver } from '../../../drivers/config/driver.ts';
import { findConfig, loadConfig } from '../../../drivers/config/load.ts';
import { whyLacking } from '../../../drivers/config/needs.ts';
import { DEFAULT_LANE } from '../../../drivers/config/resolve.ts';
import { errorMessage, UsageError } from '../../../drivers/core/errors.ts';
import { readTextIfPresent } from '../../../drivers/core/json.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { selfCommand, takesRuns } from '../../lane/config-flags.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { collectAdvice } from './advice.ts';
import { configSource, proposeConfig, specSource, TEST_DIR } from './config.ts';
import { surveyRepo, type Survey } from './survey.ts';
import { PUBLISH, workflowFiles } from './workflows.ts';

export interface InitFlags {
  package?: string[];
  dryRun?: boolean;
  json?: boolean;
}

interface Step {
  file: string;
  text: string;
  action: 'create' | 'unchanged' | 'keep';
}

async function planFile(root: string, [wanted, text]: [string, string]): Promise<Step> {
  // GitHub reads either extension, and two workflows of one name would be a surprise.
  const twin = wanted.replace(/\.yml$/, '.yaml');
  const file = existsSync(path.join(root, twin)) ? twin : wanted;
  for (let dir = path.posix.dirname(file); dir !== '.'; dir = path.posix.dirname(dir))
    if (existsSync(path.join(root, dir)) && !statSync(path.join(root, dir)).isDirectory())
      throw new UsageError(`${file} cannot be made, since ${dir} is not a folder. Nothing was written.`);
  if (!lstatSync(path.join(root, file), { throwIfNoEntry: false })) return { file, text, action: 'create' };
  const present = (await readTextIfPresent(path.join(root, file)))?.replaceAll('\r\n', '\n');
  return { file, text, action: present === text ? 'unchanged' : 'keep' };
}

async function create(root: string, { file, text }: Step): Promise<void> {
  try {
    await mkdir(path.dirname(path.join(root, file)), { recursive: true });
    await writeFile(path.join(root, file), text, { flag: 'wx' });
  } catch (error) {
    throw new UsageError(
      `${file} could not be written: ${errorMessage(error)}.`,
      'Correct that, and run init again.',
    );
  }
}

function printPlan(
  terminal: Terminal,
  survey: Survey,
  preset: string | undefined,
  steps: readonly Step[],
): void {
  const found = {
    manager: survey.manager,
    packages: `${survey.bins.size} published${survey.scopes.length ? `, with the scope ${list(survey.scopes)}` : ''}`,
    bins: list([...new Set([...survey.bins.values()].flat())], ', ', 6) || 'none',
    preset: preset ?? 'none',
  };
  terminal.line(['bold', 'platform-e2e'], ` init in ${survey.root}\n`);
  for (const [name, value] of Object.entries(found)) terminal.line(`  ${name.padEnd(11)}${value}`);
  terminal.line();
  for (const { file, action } of steps) {
    const note = action === 'keep' ? ' (yours)' : '';
    terminal.line([action === 'create' ? 'green' : 'dim', `  ${action.padEnd(11)}`], file, ['dim', note]);
  }
}

/** `platform-e2e init`. Returns the exit code. */
export async function runInit(dir: string, flags: InitFlags): Promise<number> {
  const { dryRun = false } = flags;
  const survey = await surveyRepo(dir, flags.package);
  const { root, manager, scopes } = survey;
  const { config, notes } = proposeConfig(survey);
  const existing = findConfig(root);
  const configName = path.basename(existing ?? 'platform.config.ts');
  const files: [string, string][] = [[configName, configSource(config)]];
  const loaded = existing ? await loadConfig(existing) : undefined;
  const hasRuns = loaded ? takesRuns(loaded) : config.preset !== undefined;
  const lane = loaded?.lanes.get(DEFAULT_LANE);
  const hasSuites = hasRuns || (lane !== undefined && !whyLacking(lane, 'sessions'));
  // A config of the user's own may look for its specs elsewhere.
  if (!existing || (await readTextIfPresent(existing))?.includes(TEST_DIR))
    files.push([
      `${TEST_DIR}/platform.spec.ts`,
      specSource(hasSuites, lane?.packages ?? survey.entries, survey),
    ]);
  const hasPrograms = !lane || selectDriver(lane).programs !== undefined;
  files.push(...workflowFiles(survey, configName, { hasRuns, hasPrograms }));
  const steps = await Promise.all(files.map((file) => planFile(root, file)));
  const ownPublish = steps.find(
    ({ file, action }) => action === 'keep' && file.replace('.yaml', '.yml') === PUBLISH,
  );
  const advice = [...(existing ? [] : notes), ...(await collectAdvice(survey, configName, ownPublish?.file))];

  const terminal = Terminal.for(flags);
  printPlan(terminal, survey, config.preset, steps);
  const missing = steps.filter(({ action }) => action === 'create');
  if (!dryRun) for (const step of missing) await create(root, step);
  for (const text of advice) terminal.line(['yellow', '\n! '], text.replaceAll(/\n(?=.)/g, '\n  '));

  const there = root === process.cwd() ? [] : ['--config', path.join(dir, configName)];
  const next = (command: string): string => os.commandLine([...selfCommand(), command, ...there]);
  const amount = count(missing.length, 'file');
  if (missing.length === 0) terminal.line('\nNothing to write.');
  else if (dryRun) terminal.line(`\nWithout --dry-run, this writes ${amount}.`);
  else terminal.line(`\nWrote ${amount}. Build the packages, then:\n  ${next('doctor')}\n  ${next('run')}`);
  if (flags.json) {
    const plan = steps.map(({ file, action }) => ({ file, action }));
    printJson({ schemaVersion: 1, dryRun, manager, scopes, config, files: plan, advice });
  }
  return EXIT_CODES.passed;
}
