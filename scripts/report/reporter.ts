// The `platform-e2e/reporter` entry.
import path from 'node:path';
import type {
  FullConfig,
  FullProject,
  FullResult,
  Reporter,
  Suite,
  TestCase,
  TestError,
  TestResult,
} from '@playwright/test/reporter';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { TEMP_ROOT_VARIABLE, tempRootReaders } from '../../fixtures/lane-env.ts';
import type { PlainLane } from './plain-lane.ts';

export interface ReporterOptions {
  /** From the folder of the Playwright config. The default is where `playwrightConfig` puts its reports. */
  outputFolder?: string;
}

const findLane = (project?: FullProject): string | undefined =>
  (project?.use as { laneName?: string } | undefined)?.laneName;

/**
 * Gives plain `playwright test` the stage summary, the evidence, the page and the JUnit file of each lane that ran.
 * List it after the HTML reporter, whose files it links and scans for secrets.
 */
export default class PlatformReporter implements Reporter {
  readonly #options: ReporterOptions;
  /** `platform-e2e run` makes all of this itself. It sets the variable before Playwright starts. */
  readonly #supervised = Boolean(process.env[TEMP_ROOT_VARIABLE]);
  readonly #lanes = new Map<string, Promise<PlainLane>>();
  readonly #failed: [TestCase, TestResult][] = [];
  readonly #errors: TestError[] = [];
  #run?: { config: FullConfig; several: boolean };

  readonly #read = async (tempRoot: TempRoot): Promise<void> => {
    for (const lane of this.#lanes.values()) await (await lane).read(tempRoot);
  };

  constructor(options: ReporterOptions = {}) {
    this.#options = options;
  }

  /** So that Playwright adds its own progress when no other reporter gives any. */
  printsToStdio(): boolean {
    return false;
  }

  onBegin(config: FullConfig, suite: Suite): void {
    if (this.#supervised) return;
    const lanes = new Set(
      suite.suites.flatMap((one) => (one.allTests().length && findLane(one.project())) || []),
    );
    this.#run = { config, several: lanes.size > 1 };
    tempRootReaders().add(this.#read);
  }

  // Not before: listing the tests, or running another project, must leave the last evidence where it is.
  onTestBegin(test: TestCase): void {
    const project = test.parent.project();
    const name = findLane(project);
    if (!this.#run || !project || !name || this.#lanes.has(name)) return;
    const { config, several } = this.#run;
    const { outputFolder } = this.#options;
    const configDir = config.configFile ? path.dirname(config.configFile) : process.cwd();
    const ours =
      path.basename(project.outputDir) === 'artifacts' ? path.dirname(project.outputDir) : undefined;
    const root = path.resolve(configDir, outputFolder ?? ours ?? path.join('e2e-results', 'playwright'));
    const opening = import('./plain-lane.ts').then(({ PlainLane }) =>
      PlainLane.open({
        name,
        config,
        configDir,
        project,
        root,
        out: several ? path.join(root, 'lanes', name) : root,
      }),
    );
    // It is awaited, and so thrown, at the end.
    opening.catch(() => undefined);
    this.#lanes.set(name, opening);
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    if (result.status !== test.expectedStatus && result.status !== 'skipped')
      this.#failed.push([test, result]);
  }

  onError(error: TestError): void {
    this.#errors.push(error);
  }

  /** The exit code follows the verdict: a lane whose required checks never ran has not passed. */
  async onEnd({ status }: FullResult): Promise<{ status: FullResult['status'] }> {
    tempRootReaders().delete(this.#read);
    const verdicts = [];
    for (const [name, lane] of this.#lanes) {
      const failed = this.#failed.filter(([test]) => findLane(test.parent.project()) === name);
      verdicts.push(await (await lane).close({ status, failed, errors: this.#errors }));
    }
    return {
      status: status === 'passed' && verdicts.some((verdict) => verdict !== 'passed') ? 'failed' : status,
    };
  }
}
