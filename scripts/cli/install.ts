import { Command } from 'commander';
import type { InstallFlags } from '../tools/install/stage-one.ts';
import { cacheOption, commitOption, folder, modeOption, withSource } from './options.ts';

export function installCommand(): Command {
  return withSource(new Command('install'))
    .description(
      'only install: pack a monorepo, install it into a folder, and prove where every package came from',
    )
    .usage('--workspace DIR --package NAME... --prefix DIR [options]')
    .addOption(folder('--prefix', 'an empty or new folder to install into').makeOptionMandatory())
    .addOption(modeOption())
    .option('--registry <url>', "the registry for third-party packages (default: npm's configured registry)")
    .addOption(commitOption())
    .addOption(cacheOption())
    .option('--no-install-scripts', 'skip the install scripts of all packages')
    .option('--ignore-scripts', 'skip both the pack scripts and the install scripts')
    .option('--skip-bin <name...>', 'do not start these bins, besides those in smoke.skipBins')
    .action(async (flags: InstallFlags) => {
      process.exitCode = await (await import('../tools/install/stage-one.ts')).runInstall(flags);
    });
}
