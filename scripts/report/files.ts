import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import { errorMessage } from '../../drivers/core/errors.ts';
import { writeJson } from '../../drivers/core/json.ts';
import { JUNIT_FILE, PAGE_FILE, PLAYWRIGHT_PAGE, TIMELINE_FILE } from './out-dir.ts';
import { junitOf } from './junit.ts';
import { pageOf } from './page/page.ts';
import { Terminal } from './terminal.ts';
import type { Story } from './timeline.ts';

/** Atomic. The verdict is in the evidence by now, so a file that cannot be made is only worth a warning. */
async function writeView(file: string, render: () => string): Promise<void> {
  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    await writeFile(temporary, render());
    await rename(temporary, file);
  } catch (error) {
    new Terminal(process.stderr).line(['yellow', `${file} was not written: ${errorMessage(error)}`]);
    await Promise.allSettled([rm(temporary), rm(file)]);
  }
}

/** Writes the page and the JUnit file of this evidence. `playwrightPage` is where Playwright's report may be. */
export async function writeViews(
  out: string,
  evidence: Evidence,
  stories: readonly Story[],
  playwrightPage = path.join(out, PLAYWRIGHT_PAGE),
): Promise<void> {
  const report = existsSync(playwrightPage)
    ? path.relative(out, playwrightPage).replaceAll(path.sep, '/')
    : undefined;
  await writeView(path.join(out, JUNIT_FILE), () => junitOf(evidence));
  await writeView(path.join(out, PAGE_FILE), () => pageOf({ evidence, stories, report }));
  // Only "gate merge" reads it.
  if (evidence.playwrightArgs.some((arg) => /^--shard(=|$)/.test(arg)))
    await writeJson(path.join(out, TIMELINE_FILE), { schemaVersion: 1, stories });
}
