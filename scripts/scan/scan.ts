import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename } from 'node:fs/promises';
import path from 'node:path';
import { describeScan, scan, taintedFiles } from '../../drivers/scan/scan.ts';
import { requireSecrets } from '../../drivers/scan/secrets.ts';
import { UsageError } from '../../drivers/support/errors.ts';
import { isDirectory, removeTree } from '../../drivers/support/files.ts';
import { conceal } from '../../drivers/support/redact.ts';
import { count } from '../../drivers/support/text.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { printJson, Terminal } from '../report/terminal.ts';

export interface ScanFlags {
  secretEnv: string[];
  withhold?: string;
  maxMb?: number;
  json?: boolean;
}

/** Into a new folder that only its owner can read, so that nothing there is overwritten. */
async function withhold(root: string, files: readonly string[], parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  const aside = await mkdtemp(path.join(parent, 'withheld-'));
  // A folder whose name is tainted takes its files along.
  for (const file of files.filter((one) => !files.some((other) => one.startsWith(`${other}/`)))) {
    const [from, to] = [path.join(root, file), path.join(aside, file)];
    await mkdir(path.dirname(to), { recursive: true });
    await rename(from, to).catch(() =>
      cp(from, to, { recursive: true, verbatimSymlinks: true }).then(() => removeTree(from)),
    );
  }
  return aside;
}

/** `platform-e2e scan`. Returns the exit code. */
export async function runScan(given: string, flags: ScanFlags): Promise<number> {
  const secrets = requireSecrets(flags.secretEnv);
  conceal(secrets.map(({ value }) => value));
  const target = path.resolve(given);
  if (!given || !existsSync(target))
    throw new UsageError(`"${given}" does not exist, so nothing was scanned.`);
  const [root, only] = (await isDirectory(target))
    ? [target, undefined]
    : [path.dirname(target), [path.basename(target)]];
  const parent = flags.withhold && path.resolve(flags.withhold);
  if (parent && (parent + path.sep).startsWith(target + path.sep))
    throw new UsageError(
      `--withhold: ${parent} is inside the scanned folder, and would be uploaded with it.`,
    );

  const result = await scan(root, secrets, { only, limits: flags.maxMb ? { expandedMb: flags.maxMb } : {} });
  const tainted = taintedFiles(result);
  const withheld = parent && tainted.length > 0 ? await withhold(root, tainted, parent) : undefined;
  const verdict = tainted.length > 0 ? 'failed' : 'passed';
  if (flags.json) printJson({ schemaVersion: 1, verdict, ...result, withheld });
  const terminal = Terminal.for(flags);
  for (const line of describeScan(result)) terminal.line(['red', '✗ '], line);
  if (verdict === 'passed')
    terminal.line(['green', 'PASSED'], ` no secret in ${count(result.files, 'file')}`);
  else
    terminal.line(
      ['red', 'FAILED'],
      ` ${count(tainted.length, 'file')} must not be uploaded${withheld ? `; moved to ${withheld}` : ''}`,
    );
  return EXIT_CODES[verdict];
}
