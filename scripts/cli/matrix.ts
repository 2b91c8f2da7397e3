import { Command, Option } from 'commander';
import type { MatrixFlags } from '../tools/matrix/rehearse.ts';
import { folder } from './options.ts';

export function matrixCommand(): Command {
  return new Command('matrix')
    .description('rehearse each real harness in each mode, and print a table')
    .usage('[options] [-- PLAYWRIGHT_ARGS]')
    .argument(
      '[playwright-args...]',
      'passed on to each lane (default: the happy path, and the tests of the plugin)',
    )
    .option('--config <file>', 'the platform config (default: platform.config.ts in this folder)')
    .addOption(new Option('--demo', 'use the built-in reference platform').conflicts('config'))
    .option('--harness <id...>', 'only these harnesses')
    .option(
      '--dispatch-mode <name...>',
      'only these of acp, vanilla-ni and bp-bridged-hooks, or modes of the config',
    )
    .addOption(folder('--cache', 'keep the harnesses and the install in this folder'))
    .addOption(folder('--out', "where each cell's results go (default: a new folder in e2e-results/)"))
    .option('--json', 'print the cells on stdout, and the table on stderr')
    .action(async (playwrightArgs: string[], flags: MatrixFlags) => {
      const { rehearseMatrix } = await import('../tools/matrix/rehearse.ts');
      process.exitCode = await rehearseMatrix(flags, playwrightArgs);
    });
}
