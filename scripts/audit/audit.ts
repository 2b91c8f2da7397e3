import path from 'node:path';
import { count } from '../../drivers/support/text.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { Terminal } from '../report/terminal.ts';
import { readText } from './documents.ts';
import { readRepo } from './repo.ts';
import { declaresTests, parseCode } from './syntax.ts';

/** `platform-e2e audit`. Returns the exit code. */
export async function runAudit(dir: string): Promise<number> {
  const root = path.resolve(dir);
  const repo = await readRepo(root, [], (file) => declaresTests(parseCode(file, readText(root, file) ?? '')));
  for (const { dir, tests } of repo.packages)
    Terminal.for({}).line(`${dir}: ${count(tests.length, 'test file')}`);
  return EXIT_CODES.passed;
}
