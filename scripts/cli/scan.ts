import { Command } from 'commander';
import type { ScanFlags } from '../tools/scan/scan.ts';
import { folder, wholeNumber } from './options.ts';

export function scanCommand(): Command {
  return new Command('scan')
    .description('look for secrets in artifacts: plain, escaped or encoded, and inside archives')
    .usage('DIR --secret-env NAME... [options]')
    .argument('<dir>', 'the folder that is about to be uploaded, or one file')
    .requiredOption('--secret-env <name...>', 'the variables whose values must not be there')
    .option('--if-set <name...>', 'more variables, of which an unset one is passed over')
    .addOption(folder('--withhold', 'move each file that is not clean to this folder, outside DIR'))
    .option('--max-mb <n>', 'the most that one file may unpack to (default: 1024)', wholeNumber(1))
    .option('--json', 'print the result as JSON')
    .action(async (dir: string, flags: ScanFlags) => {
      process.exitCode = await (await import('../tools/scan/scan.ts')).runScan(dir, flags);
    });
}
