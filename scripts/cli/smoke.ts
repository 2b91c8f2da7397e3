import { Command } from 'commander';
import type { SmokeFlags } from '../lane/smoke.ts';
import { commitOption, withConfig, withEvidence } from './options.ts';

export function smokeCommand(): Command {
  return withEvidence(withConfig(new Command('smoke')))
    .description('check a published release: install it from your registry, start every bin, and do one run')
    .option('--release <version>', 'a version or dist-tag (default: install.routed.version)')
    .addOption(commitOption())
    .option('--rehearse', 'publish the workspace to a loopback registry and check that; --demo implies it')
    .action(async (flags: SmokeFlags) => {
      process.exitCode = await (await import('../lane/smoke.ts')).runSmoke(flags);
    });
}
