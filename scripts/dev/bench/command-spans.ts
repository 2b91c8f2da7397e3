// A Playwright reporter that notes when each command ran and each page loaded. It reads only the titles of steps,
// so it can measure an earlier build too.
import { appendFileSync } from 'node:fs';
import type { Reporter, TestCase, TestResult, TestStep } from '@playwright/test/reporter';

export default class CommandSpans implements Reporter {
  onStepEnd(_test: TestCase, _result: TestResult, { title, startTime, duration }: TestStep): void {
    const what = title.startsWith('Navigate') ? 'page' : /^\$ ([\w-]+)/.exec(title)?.[1];
    const span = { what, from: startTime.getTime(), ms: duration };
    if (what) appendFileSync(process.env.SPANS_FILE ?? '', `${JSON.stringify(span)}\n`);
  }

  printsToStdio(): boolean {
    return false;
  }
}
