import { Command } from 'commander';
import type { InitFlags } from '../tools/init/init.ts';

export function initCommand(): Command {
  return new Command('init')
    .description(
      'write a config, a spec and the CI workflows for a monorepo, without changing any existing file',
    )
    .argument('[dir]', "the monorepo's root", '.')
    .option(
      '--package <name...>',
      'the entry packages (default: those with a bin, or else those that no other needs)',
    )
    .option('--dry-run', 'show the plan, and write nothing')
    .option('--json', 'print the plan as JSON')
    .action(async (dir: string, flags: InitFlags) => {
      process.exitCode = await (await import('../tools/init/init.ts')).runInit(dir, flags);
    });
}
