import { Command, Option } from 'commander';
import type { DoctorFlags } from '../tools/doctor/doctor.ts';

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('check, lane by lane, for all that would block a run, and say how to fix it')
    .option('--config <file>', 'the platform config (default: platform.config.ts in this folder)')
    .addOption(new Option('--demo', 'use the built-in reference platform').conflicts('config'))
    .option('--lane <name...>', 'only these lanes (default: all, of which those in the config must be ready)')
    .option('--harness <id>', 'the harness of the live lane')
    .option('--json', 'print the result as JSON')
    .action(async (flags: DoctorFlags) => {
      process.exitCode = await (await import('../tools/doctor/doctor.ts')).runDoctor(flags);
    });
}
