import { Command } from 'commander';
import type { SourceFlags } from '../tools/install/source-flags.ts';
import { folder, withSource } from './options.ts';

export function packCommand(): Command {
  return withSource(new Command('pack'))
    .description('pack the packages into a folder, marked with their source, for other machines to install')
    .addOption(folder('--out', 'an empty or new folder').makeOptionMandatory())
    .action(async (flags: SourceFlags & { out: string }) => {
      process.exitCode = await (await import('../tools/install/stage-one.ts')).runPack(flags);
    });
}
