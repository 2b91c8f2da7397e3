// A Playwright reporter that notes when each command ran. Every command is a step whose title begins with "$ ".
import { appendFileSync } from 'node:fs';
import type { Reporter, TestCase, TestResult, TestStep } from '@playwright/test/reporter';

export default class CommandSpans implements Reporter {
  onStepEnd(_test: TestCase, _result: TestResult, { title, startTime, duration }: TestStep): void {
    // Those that Node is asked to run are our own helpers.
    if (!title.startsWith('$ ') || /^\$ node(\.exe)? /.test(title)) return;
    const from = startTime.getTime();
    appendFileSync(process.env.SPANS_FILE ?? '', `${JSON.stringify([from, from + duration])}\n`);
  }

  printsToStdio(): boolean {
    return false;
  }
}
