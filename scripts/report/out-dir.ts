import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { errorMessage, UsageError } from '../../drivers/core/errors.ts';
import { makeIgnoredFolder } from '../../drivers/core/files.ts';

export const EVIDENCE_FILE = 'evidence.json';
export const RUNNER_LOG = 'playwright.log';
export const PROOF_FILE = 'proof.json';
export const BLOB_FOLDER = 'blob';
export const PAGE_FILE = 'summary.html';
export const JUNIT_FILE = 'junit.xml';
export const TIMELINE_FILE = 'timeline.json';
export const PLAYWRIGHT_PAGE = 'report/index.html';
/** Those that are made from the verdict. */
export const REPORT_FILES = [EVIDENCE_FILE, PAGE_FILE, JUNIT_FILE, TIMELINE_FILE];
export const LANE_OUTPUTS = [...REPORT_FILES, RUNNER_LOG, BLOB_FOLDER, 'report', 'artifacts'];
const OUTPUTS = [...LANE_OUTPUTS, PROOF_FILE, 'controls'];

function uniqueName(): string {
  return `${new Date()
    .toISOString()
    .replace(/\.\d+Z$/, '')
    .replaceAll(':', '-')}-${randomBytes(2).toString('hex')}`;
}

/** Makes the output folder. Playwright empties the folders that it writes to, so what is there is moved aside. */
export async function prepareOutDir(given?: string, outputs: readonly string[] = OUTPUTS): Promise<string> {
  const out = path.resolve(given ?? path.join('e2e-results', uniqueName()));
  try {
    await makeIgnoredFolder(out);
    const aside = path.join(out, 'previous', uniqueName());
    for (const name of outputs.filter((output) => existsSync(path.join(out, output)))) {
      await mkdir(aside, { recursive: true });
      await rename(path.join(out, name), path.join(aside, name));
    }
  } catch (error) {
    throw new UsageError(
      `--out: cannot write to ${out} (${errorMessage(error)}).`,
      'Give a folder that can be written to.',
    );
  }
  return out;
}
