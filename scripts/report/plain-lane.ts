import path from 'node:path';
import type {
  FullConfig,
  FullProject,
  FullResult,
  TestCase,
  TestError,
  TestResult,
} from '@playwright/test/reporter';
import { PAGE_OBJECTS } from '../../fixtures/page-objects.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import { problemIn } from '../../drivers/lane/failures.ts';
import type { Findings, Verdict } from '../../drivers/lane/evidence.ts';
import { readDefectRecord } from '../../drivers/lane/known-defects/file.ts';
import { housekeep, readMoments, readLog } from '../../drivers/lane/log.ts';
import { checkArtifacts, concealSecrets, laneSecrets } from '../../drivers/lane/secrets.ts';
import { os } from '../../drivers/core/os/index.ts';
import { loadConfig } from '../../drivers/config/load.ts';
import { selectLane } from '../../drivers/config/resolve.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Problem } from '../../drivers/core/errors.ts';
import { makeIgnoredFolder } from '../../drivers/core/files.ts';
import { LANE_OUTPUTS, PLAYWRIGHT_PAGE, prepareOutDir, REPORT_FILES } from './out-dir.ts';
import { argumentsToRepeat, passedArguments, selectsTests } from '../playwright-args.ts';
import { browserFor } from '../downloaded-browser.ts';
import { conclude, UNFINISHED, type Occasion } from './conclude.ts';
import { tellGitHub } from './github.ts';
import { printSummary, shortPath } from './summary.ts';
import { Terminal } from './terminal.ts';
import { formatTitle } from './wording.ts';

interface LaneProject {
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

function reporterOptions(
  { reporter }: FullConfig,
  name: string,
): Record<string, string | undefined> | undefined {
  const found = reporter.find(([other]) => other === name);
  return found && ((found[1] ?? {}) as Record<string, string | undefined>);
}

const readProblem = (error?: TestError): Problem =>
  problemIn(error?.message ?? error?.value ?? 'The test failed.');

/** One lane under plain Playwright, where no supervisor records it. */
export class PlainLane {
  readonly #lane: LaneProject;
  readonly #occasion: Occasion;
  #found: Pick<Findings, 'entries' | 'moments'> & { basis: Basis };

  private constructor(lane: LaneProject, occasion: Occasion, basis: Basis) {
    [this.#lane, this.#occasion, this.#found] = [lane, occasion, { entries: [], basis }];
  }

  static async open(lane: LaneProject): Promise<PlainLane> {
    const started = new Date();
    const { name, config: playwright, configDir, project, root } = lane;
    const loaded = await loadConfig((project.use as { platformConfig?: string }).platformConfig ?? '');
    const config = selectLane(loaded, name);
    const basis = { configFile: loaded.file, config, secrets: concealSecrets(config) };
    // Playwright 1.60 gives no argv, and runs a reporter in the process that has it.
    const playwrightArgs = passedArguments((playwright as Partial<FullConfig>).argv ?? process.argv);
    const htmlFolder =
      process.env.PLAYWRIGHT_HTML_OUTPUT_DIR ??
      reporterOptions(playwright, 'html')?.outputFolder ??
      'playwright-report';
    const file = playwright.configFile && shortPath(playwright.configFile);
    const named = file && !/^playwright\.config\.\w+$/.test(file) ? [`--config=${file}`] : [];
    const command = ['npx', 'playwright', 'test', ...named, `--project=${name}`];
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
      checks: laneChecks(config, PAGE_OBJECTS),
      reproduce: (test) => os.commandLine([...command, ...argumentsToRepeat(test, playwrightArgs)]),
      // Playwright is writing to its own folders by now.
      out: await prepareOutDir(lane.out, REPORT_FILES),
      started,
      playwrightPage: reporterOptions(playwright, 'html')
        ? path.resolve(configDir, htmlFolder, path.basename(PLAYWRIGHT_PAGE))
        : '',
    };
    await conclude(occasion, UNFINISHED);
    return new PlainLane(lane, occasion, basis);
  }

  async read(tempRoot: TempRoot): Promise<void> {
    const { basis } = this.#found;
    this.#found = {
      entries: (await readLog(tempRoot)).filter(({ test }) => test.lane === this.#lane.name),
      moments: await readMoments(tempRoot),
      basis: { ...basis, secrets: await laneSecrets({ config: basis.config, tempRoot }) },
    };
  }

  async close({ status, failed, errors }: Outcome): Promise<Verdict> {
    const { config, root } = this.#lane;
    const { moments, basis } = this.#found;
    const entries = [...this.#found.entries];
    for (const [test, result] of failed) {
      // A test that fails before its fixtures are up, or has none of ours, leaves no entry.
      if (entries.some((entry) => entry.test.key.startsWith(`${test.id}:${result.retry}:`))) continue;
      entries.push({
        type: 'end',
        test: {
          key: `${test.id}:${result.retry}`,
          title: test.titlePath().slice(3).join(' › '),
          housekeeping: false,
        },
        at: result.startTime.getTime() + result.duration,
        status: 'failed',
        durationMs: Math.max(0, result.duration),
        problem: readProblem(result.error),
      });
    }
    await housekeep(
      (entry) => entries.push(entry),
      { title: 'the artifacts can be uploaded' },
      (tracer) => checkArtifacts(basis.secrets, root, LANE_OUTPUTS, tracer),
    );
    const browsed = entries.some((entry) => entry.type === 'check' && entry.result.id.startsWith('ui.'));
    const message = CUT_SHORT[status];
    const evidence = await conclude(this.#occasion, {
      entries,
      moments,
      defects: await readDefectRecord(this.#lane.name, basis.config),
      problems: message ? [{ kind: 'failed', message }] : [],
      runnerProblem: errors[0] && readProblem(errors[0]),
      basis: {
        ...basis,
        browser: browsed ? await browserFor(basis.config).catch(() => undefined) : undefined,
      },
    });

    // These two reporters may have stdout for a document of their own.
    const terminal = Terminal.for({
      json: ['json', 'junit'].some(
        (name) => reporterOptions(config, name) && !reporterOptions(config, name)?.outputFile,
      ),
    });
    terminal.line(['bold', '\nplatform-e2e'], ` ${formatTitle(evidence)}`);
    printSummary(terminal, evidence, this.#occasion.out);
    await tellGitHub(terminal, evidence);
    return evidence.verdict;
  }
}
