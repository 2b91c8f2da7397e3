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
import { laneTag, readSharedConfig, type LaneEvent } from './shared-config.ts';

const { lanes } = readSharedConfig().metadata;

const findTagged = ({ tags }: TestCase): number =>
  lanes.findIndex((_, index) => tags.includes(laneTag(index)));
const findLane = (test: TestCase): number => Number(test.parent.project()?.metadata.lane ?? findTagged(test));
// A spec may have printed a part of a line.
const tell = (event: LaneEvent): void => console.log(`\n${event}`);
const describe = ({ stack, message, value, snippet }: TestError): string =>
  printable([stack ?? message ?? value, snippet].filter(Boolean).join('\n'));

/** Writes each lane's log, and tells `prove` when a lane begins and ends. */
export default class SharedRunReporter implements Reporter {
  #unfinished: TestCase[] = [];
  #errors = 0;

  printsToStdio(): boolean {
    return true;
  }

  onBegin(_: FullConfig, suite: Suite): void {
    this.#unfinished = suite.allTests();
  }

  onTestBegin(test: TestCase): void {
    tell(`lane ${findLane(test)} begun`);
  }

  onTestEnd(test: TestCase, { status, duration, stdout, stderr, errors }: TestResult): void {
    const lane = findLane(test);
    const heading = `${status}: ${test.titlePath().slice(3).join(' › ')} (${duration} ms)`;
    const parts = [heading, printable([...stdout, ...stderr].join('')), ...errors.map(describe)];
    appendFileSync(lanes[lane]?.log ?? '', `${parts.filter(Boolean).join('\n\n')}\n\n`);
    // platform.spec.ts marks every failure as expected.
    if (test.outcome() === 'unexpected' || (status === 'failed' && findTagged(test) >= 0))
      tell(`lane ${lane} failed`);
    // A test with retries may run again, so its lane ends only when the runner does.
    if (test.retries === 0) this.#unfinished = this.#unfinished.filter((other) => other !== test);
    if (!this.#unfinished.some((other) => findLane(other) === lane)) tell(`lane ${lane} ended`);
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
