import { existsSync, lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { cp, mkdir, mkdtemp, rename } from 'node:fs/promises';
import { describeScan, scan, taintedFiles } from '../../../drivers/secrets/scan.ts';
import { requireSecrets } from '../../../drivers/core/secret.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory, removeTree } from '../../../drivers/core/files.ts';
import { conceal } from '../../../drivers/core/redact.ts';
import { count } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';

/** Before the scan, so that a hit always has a place to go. The folder need not exist yet. */
async function checkAside(aside: string, scanned: string): Promise<void> {
  let existing = aside;
  while (!existsSync(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing);
  if (!(await isDirectory(existing))) throw new UsageError(`--withhold: ${existing} is not a folder.`);
  const real = path.join(realpathSync(existing), path.relative(existing, aside), path.sep);
  if (real.startsWith(path.join(realpathSync(scanned), path.sep)))
    throw new UsageError(`--withhold: ${aside} is inside the scanned folder, and would be uploaded with it.`);
}

/** The first link on the way to a file, or the file. What lies behind a link may not be ours to move. */
function firstLink(root: string, file: string): string {
  const ways = file.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  const isLink = (way: string): boolean | undefined =>
    lstatSync(path.join(root, way), { throwIfNoEntry: false })?.isSymbolicLink();
  return ways.find(isLink) ?? file;
}

/** Into a new folder that only its owner can read, so that nothing there is overwritten. */
async function withhold(root: string, tainted: readonly string[], parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  const aside = await mkdtemp(path.join(parent, 'withheld-'));
  const files = [...new Set(tainted.map((file) => firstLink(root, file)))];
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

export interface ScanFlags {
  secretEnv: string[];
  ifSet?: string[];
  withhold?: string;
  maxMb?: number;
  json?: boolean;
}

/** `platform-e2e scan`. Returns the exit code. */
export async function runScan(given: string, flags: ScanFlags): Promise<number> {
  const secrets = requireSecrets([
    ...flags.secretEnv,
    ...(flags.ifSet ?? []).filter((name) => process.env[name]?.trim()),
  ]);
  conceal(secrets.map(({ value }) => value));
  const target = path.resolve(given);
  if (!given || !existsSync(target))
    throw new UsageError(`"${given}" does not exist, so nothing was scanned.`);
  const [root, only] = (await isDirectory(target))
    ? [target, undefined]
    : [path.dirname(target), [path.basename(target)]];
  const parent = flags.withhold && path.resolve(flags.withhold);
  if (parent) await checkAside(parent, target);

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
