import { appendFileSync } from 'node:fs';
import type {
  FullConfig,
  FullResult,
  Reporter,
  Suite,
  TestCase,
  TestError,
  TestResult,
} from '@playwright/test/reporter';
import { printable } from '../../../../drivers/core/text.ts';

/** A line on the runner's stdout, which ends in the project's log file. */
export type ProjectEvent = `${'begun' | 'failed' | 'ended'} ${string}`;

const findLog = (test: TestCase): string => String(test.parent.project()?.metadata.log);
// A spec may have printed a part of a line.
const tell = (event: ProjectEvent): void => console.log(`\n${event}`);
const describe = ({ stack, message, value, snippet }: TestError): string =>
  printable([stack ?? message ?? value, snippet].filter(Boolean).join('\n'));

/** Writes each project's log, and tells `prove` when a project begins and ends. */
export default class ProjectReporter implements Reporter {
  #unfinished: TestCase[] = [];
  #errors = 0;

  printsToStdio(): boolean {
    return true;
  }

  onBegin(_: FullConfig, suite: Suite): void {
    this.#unfinished = suite.allTests();
  }

  onTestBegin(test: TestCase): void {
    tell(`begun ${findLog(test)}`);
  }

  onTestEnd(test: TestCase, { status, duration, stdout, stderr, errors }: TestResult): void {
    const log = findLog(test);
    const heading = `${status}: ${test.titlePath().slice(3).join(' › ')} (${duration} ms)`;
    const parts = [heading, printable([...stdout, ...stderr].join('')), ...errors.map(describe)];
    appendFileSync(log, `${parts.filter(Boolean).join('\n\n')}\n\n`);
    if (test.outcome() === 'unexpected') tell(`failed ${log}`);
    // A test with retries may run again, so its project ends only when the runner does.
    if (test.retries === 0) this.#unfinished = this.#unfinished.filter((other) => other !== test);
    if (!this.#unfinished.some((other) => findLog(other) === log)) tell(`ended ${log}`);
  }

  onError(error: TestError): void {
    this.#errors++;
    console.error(describe(error));
  }

  /** Controls are meant to fail, so the exit code reports only the errors that belong to no test. */
  onEnd({ status }: FullResult): Promise<Pick<FullResult, 'status'>> {
    return Promise.resolve({ status: status === 'failed' && this.#errors === 0 ? 'passed' : status });
  }
}
