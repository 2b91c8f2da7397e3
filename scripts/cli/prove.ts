import { Command } from 'commander';
import type { ProveFlags } from '../tools/prove/prove.ts';
import { cacheOption, folder, wholeNumber, withConfig } from './options.ts';

export function proveCommand(): Command {
  return withConfig(new Command('prove'))
    .description('show that the checks can fail: break a copy of the platform, one fault at a time')
    .option('--faults <file...>', 'more fault files, beside the generic faults and those of the config')
    .option('--only <id...>', 'plant only these faults, by id or by stage')
    .option('--list', 'list the faults, and run nothing')
    .option(
      '--jobs <n>',
      'how many broken copies are tested at once (default: two for each core, 8 at most)',
      wholeNumber(1),
    )
    .addOption(cacheOption())
    .addOption(folder('--out', 'where the results go (default: a new folder in e2e-results/)'))
    .option('--json', 'print the result on stdout, and the progress on stderr')
    .action(async (flags: ProveFlags) => {
      process.exitCode = await (await import('../tools/prove/prove.ts')).runProve(flags);
    });
}
