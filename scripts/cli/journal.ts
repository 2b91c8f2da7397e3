import { Command, Option } from 'commander';
import type { RunState } from '../../drivers/platforms/record.ts';
import type { VerifyFlags } from '../tools/journal/verify.ts';

/** Not imported, since the record's module loads zod, which would double the time of --help. */
const RUN_STATES: RunState[] = ['created', 'waiting', 'completed', 'failed', 'halted'];

export function journalCommand(): Command {
  const journal = new Command('journal').description("work on a run's journal").exitOverride();
  journal
    .command('verify')
    .description("stage 4's validator alone: checksums, order, effects, referenced files, a lost tail")
    .argument('<run-dir>', 'the folder that holds run.json and journal/')
    .addOption(new Option('--expect <state>', 'the state that the run must be in').choices(RUN_STATES))
    .option('--config <file>', 'a platform config, for its journal.signing')
    .option('--json', 'print the result as JSON')
    .action(async (runDir: string, flags: VerifyFlags) => {
      process.exitCode = await (await import('../tools/journal/verify.ts')).runVerify(runDir, flags);
    });
  return journal;
}
