import { Command, Option } from 'commander';
import type { RunState } from '../../drivers/platforms/record.ts';
import type { VerifyFlags } from '../tools/journal/verify.ts';

/** Not imported, since the record's module loads zod, which would double the time of --help. */
const RUN_STATES: RunState[] = ['created', 'waiting', 'completed', 'failed', 'halted'];

export function journalCommand(): Command {
  const journal = new Command('journal')
    .description("check a run's journal, in babysitter's format")
    .exitOverride();
  journal
    .command('verify')
    .description('check that the events are whole, unedited and in order, and that the files they name exist')
    .argument('<run-dir>', 'the folder that holds run.json and journal/')
    .addOption(new Option('--expect <state>', 'the state that the run must be in').choices(RUN_STATES))
    .option('--config <file>', 'a platform config, for its journal.signing')
    .option('--json', 'print the result as JSON')
    .action(async (runDir: string, flags: VerifyFlags) => {
      process.exitCode = await (await import('../tools/journal/verify.ts')).runVerify(runDir, flags);
    });
  return journal;
}
