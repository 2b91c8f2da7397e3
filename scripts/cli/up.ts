import { Command } from 'commander';
import type { UpFlags } from '../lane/up.ts';
import { cacheOption, modeOption, withConfig } from './options.ts';

export function upCommand(): Command {
  return withConfig(new Command('up'))
    .description('install, create a run and serve the UIs, to look around; Ctrl-C tears it all down')
    .option('--process <name>', 'the process of the run: a shipped one, or a file', 'approval')
    .addOption(modeOption())
    .addOption(cacheOption())
    .option('--json', 'once it is up, print its addresses on stdout; the progress goes to stderr')
    .action(async (flags: UpFlags) => {
      process.exitCode = await (await import('../lane/up.ts')).runUp(flags);
    });
}
