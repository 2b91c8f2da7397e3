import { Command, Option } from 'commander';
import type { DoctorFlags } from '../tools/doctor/doctor.ts';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('list everything that would block a run, and say how to fix it')
    .option('--config <file>', 'the platform config (default: platform.config.ts in this folder)')
    .addOption(new Option('--demo', 'use the built-in reference platform').conflicts('config'))
    .option('--lane <name...>', "check only these lanes (default: all; only the config's own must be ready)")
    .option('--harness <id>', 'the real coding agent to check the live lane for')
    .option('--json', 'print the result as JSON')
    .action(async (flags: DoctorFlags) => {
      process.exitCode = await (await import('../tools/doctor/doctor.ts')).runDoctor(flags);
    });
}
