import { Command, Option } from 'commander';
import type { RunFlags } from '../lane/plan.ts';

export function runCommand(): Command {
  return new Command('run')
    .description('run a lane: install, create, dispatch, journal, ui, teardown')
    .usage('[options] [-- PLAYWRIGHT_ARGS]')
    .argument('[playwright-args...]', 'passed on to "playwright test", such as --grep or --shard')
    .option('--config <file>', 'the platform config (default: platform.config.ts in this folder)')
    .addOption(new Option('--demo', 'test the built-in reference platform').conflicts('config'))
    .option('--lane <name>', 'the lane to run', 'product-mock')
    .option('--out <dir>', 'where evidence.json and the report go (default: a new folder in e2e-results/)')
    .option('--json', 'print the evidence on stdout, and the progress on stderr')
    .action(async (playwrightArgs: string[], flags: RunFlags) => {
      // Loaded late, to keep --help and the mock agent quick.
      const { superviseLane } = await import('../lane/supervise.ts');
      process.exitCode = await superviseLane(flags, playwrightArgs);
    });
}
