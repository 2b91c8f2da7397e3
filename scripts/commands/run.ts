import { Command } from 'commander';
import type { RunFlags } from '../lane/plan.ts';
import { cacheOption, commitOption, folder, modeOption, withConfig, withEvidence } from './options.ts';

export function runCommand(): Command {
  return withEvidence(withConfig(new Command('run')))
    .description('run a lane: install, create, dispatch, journal, ui, teardown')
    .usage('[options] [-- PLAYWRIGHT_ARGS]')
    .argument('[playwright-args...]', 'passed on to "playwright test", such as --grep or --shard')
    .addOption(modeOption())
    .addOption(folder('--tarballs', 'install what "pack" wrote, instead of packing the workspace'))
    .addOption(commitOption())
    .addOption(cacheOption())
    .option('--ledger', 'also ask which journal corruptions the platform refuses; the answers gate nothing')
    .action(async (playwrightArgs: string[], flags: RunFlags) => {
      // Loaded late, to keep --help and the mock agent quick.
      const { superviseLane } = await import('../lane/supervise.ts');
      process.exitCode = await superviseLane(flags, playwrightArgs);
    });
}
