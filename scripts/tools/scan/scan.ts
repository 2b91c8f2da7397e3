import { existsSync } from 'node:fs';
import path from 'node:path';
import { describeScan, scan, taintedFiles } from '../../../drivers/secrets/scan.ts';
import { requireSecrets } from '../../../drivers/core/secret.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory } from '../../../drivers/core/files.ts';
import { conceal } from '../../../drivers/core/redact.ts';
import { count } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { checkAside, withhold } from './withhold.ts';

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
