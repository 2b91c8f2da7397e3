import path from 'node:path';
import type {
  FullConfig,
  FullProject,
  FullResult,
  TestCase,
  TestError,
  TestResult,
} from '@playwright/test/reporter';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import { problemIn } from '../../drivers/lane/ending.ts';
import type { Findings, Verdict } from '../../drivers/lane/evidence.ts';
import {
  housekeep,
  readMoments,
  readRecords,
  type LaneRecord,
  type TestRef,
} from '../../drivers/lane/records.ts';
import { checkArtifacts, concealSecrets, laneSecrets } from '../../drivers/lane/secrets.ts';
import { os } from '../../drivers/core/os/index.ts';
import { loadConfig } from '../../drivers/config/load.ts';
import { selectLane } from '../../drivers/config/resolve.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Problem } from '../../drivers/core/errors.ts';
import { makeIgnoredFolder } from '../../drivers/core/files.ts';
import { LANE_OUTPUTS, PLAYWRIGHT_PAGE, prepareOutDir, REPORT_FILES } from './out-dir.ts';
import { selectsTests } from '../playwright-args.ts';
import { browserFor } from '../downloaded-browser.ts';
import { conclude, UNFINISHED, type Occasion } from './conclude.ts';
import { tellGitHub } from './github.ts';
import { printSummary, shortPath } from './summary.ts';
import { Terminal } from './terminal.ts';
import { titleOf } from './wording.ts';

interface Setting {
  name: string;
  config: FullConfig;
  configDir: string;
  project: FullProject;
  /** Where Playwright's own outputs are. */
  root: string;
  out: string;
}

interface Outcome {
  status: FullResult['status'];
  failed: readonly [TestCase, TestResult][];
  errors: readonly TestError[];
}

type Basis = NonNullable<Findings['basis']>;

const CUT_SHORT: Partial<Record<FullResult['status'], string>> = {
  interrupted: 'The run was interrupted.',
  timedout: "The run went over Playwright's global timeout.",
};

/** Playwright's arguments, less those that choose the config, the lane and the output. */
export function argumentsOf(argv: readonly string[]): string[] {
  let skipping = 0;
  return argv.slice(argv.indexOf('test') + 1).filter((arg) => {
    if (!arg.startsWith('-')) return skipping-- <= 0;
    const chosen = /^(--project|--config|-c|--output)(=|$)/.exec(arg);
    // Only --project takes more than one value.
    skipping = !chosen || chosen[2] ? 0 : chosen[1] === '--project' ? Infinity : 1;
    return !chosen;
  });
}

function optionsOf({ reporter }: FullConfig, name: string): Record<string, string | undefined> | undefined {
  const found = reporter.find(([other]) => other === name);
  return found && ((found[1] ?? {}) as Record<string, string | undefined>);
}

function reproducerOf({ name, config }: Setting, args: readonly string[]): Occasion['reproduce'] {
  const file = config.configFile && shortPath(config.configFile);
  const named = file && !/^playwright\.config\.\w+$/.test(file) ? [`--config=${file}`] : [];
  return (test?: TestRef) => {
    const pattern = test?.title.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(' › ', ' ');
    const chosen = pattern && !test?.housekeeping ? ['--grep', pattern] : args;
    return os.commandLine(['npx', 'playwright', 'test', ...named, `--project=${name}`, ...chosen]);
  };
}

const problemOf = (error?: TestError): Problem =>
  problemIn(error?.message ?? error?.value ?? 'The test failed.');

/** One lane under plain Playwright, where no supervisor records it. */
export class PlainLane {
  readonly #setting: Setting;
  readonly #occasion: Occasion;
  #found: Pick<Findings, 'records' | 'moments'> & { basis: Basis };

  private constructor(setting: Setting, occasion: Occasion, basis: Basis) {
    [this.#setting, this.#occasion, this.#found] = [setting, occasion, { records: [], basis }];
  }

  static async open(setting: Setting): Promise<PlainLane> {
    const started = new Date();
    const { name, config: playwright, configDir, project, root } = setting;
    const loaded = await loadConfig((project.use as { platformConfig?: string }).platformConfig ?? '');
    const config = selectLane(loaded, name);
    const basis = { configFile: loaded.file, config, secrets: concealSecrets(config) };
    const playwrightArgs = argumentsOf(playwright.argv);
    const htmlFolder =
      process.env.PLAYWRIGHT_HTML_OUTPUT_DIR ??
      optionsOf(playwright, 'html')?.outputFolder ??
      'playwright-report';
    await makeIgnoredFolder(root);
    const occasion: Occasion = {
      subject: {
        command: 'playwright',
        lane: name,
        platform: config.name,
        harness: config.agent.harness?.id,
        rehearsal: config.agent.rehearsalUrl !== undefined,
        partial: selectsTests(playwrightArgs) || playwright.shard !== null,
        playwrightArgs,
      },
      checks: laneChecks(config),
      reproduce: reproducerOf(setting, playwrightArgs),
      // Playwright is writing to its own folders by now.
      out: await prepareOutDir(setting.out, REPORT_FILES),
      started,
      playwrightPage: optionsOf(playwright, 'html')
        ? path.resolve(configDir, htmlFolder, path.basename(PLAYWRIGHT_PAGE))
        : '',
    };
    await conclude(occasion, UNFINISHED);
    return new PlainLane(setting, occasion, basis);
  }

  async read(tempRoot: TempRoot): Promise<void> {
    const { basis } = this.#found;
    this.#found = {
      records: (await readRecords(tempRoot)).filter(({ test }) => test.lane === this.#setting.name),
      moments: await readMoments(tempRoot),
      basis: { ...basis, secrets: await laneSecrets({ config: basis.config, tempRoot }) },
    };
  }

  async close({ status, failed, errors }: Outcome): Promise<Verdict> {
    const { config, root } = this.#setting;
    const { moments, basis } = this.#found;
    const records = [...this.#found.records];
    for (const [test, result] of failed) {
      // A test that fails before its fixtures are up, or has none of ours, leaves no record.
      if (records.some((record) => record.test.key.startsWith(`${test.id}:${result.retry}:`))) continue;
      records.push({
        type: 'end',
        test: {
          key: `${test.id}:${result.retry}`,
          title: test.titlePath().slice(3).join(' › '),
          housekeeping: false,
        },
        at: result.startTime.getTime() + result.duration,
        status: 'failed',
        durationMs: Math.max(0, result.duration),
        problem: problemOf(result.error),
      });
    }
    await housekeep(
      (record: LaneRecord) => records.push(record),
      { title: 'the artifacts can be uploaded' },
      (tracer) => checkArtifacts(basis.secrets, root, LANE_OUTPUTS, tracer),
    );
    const browsed = records.some((record) => record.type === 'check' && record.result.id.startsWith('ui.'));
    const message = CUT_SHORT[status];
    const evidence = await conclude(this.#occasion, {
      records,
      moments,
      problems: message ? [{ kind: 'failed', message }] : [],
      runnerProblem: errors[0] && problemOf(errors[0]),
      basis: {
        ...basis,
        browser: browsed ? await browserFor(basis.config).catch(() => undefined) : undefined,
      },
    });

    // These two reporters may have stdout for a document of their own.
    const terminal = Terminal.for({
      json: ['json', 'junit'].some((name) => optionsOf(config, name) && !optionsOf(config, name)?.outputFile),
    });
    terminal.line(['bold', '\nplatform-e2e'], ` ${titleOf(evidence)}`);
    printSummary(terminal, evidence, this.#occasion.out);
    await tellGitHub(terminal, evidence);
    return evidence.verdict;
  }
}
