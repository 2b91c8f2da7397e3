import { Command } from 'commander';
import type { RecordFlags } from '../tools/record/record.ts';
import { folder, wholeNumber } from './options.ts';

export function recordCommand(): Command {
  return new Command('record')
    .description('turn one turn of a real ACP agent into a transcript for the mock agent')
    .usage('[options] (-- AGENT... | --harness ID)')
    .argument('[agent...]', 'the command of an ACP agent; it gets your environment and your logins')
    .option(
      '--prompt <text>',
      'what to ask',
      'Say hello in one line. Also write that line to the file greeting.txt, and to no other.',
    )
    .option('--out <file>', 'where the transcript goes (default: stdout)')
    .option('--auth <method>', 'an auth method of the agent, to sign in with first')
    .option('--secret-env <name...>', 'variables to hide, beside those that are named like secrets')
    .option('--timeout <seconds>', 'the limit for the turn', wholeNumber(1), 300)
    .option('--harness <id>', 'record a harness preset, installed and set up as in the live lane')
    .option('--rehearse', 'with --harness: on the scripted model, with no credential')
    .addOption(folder('--cache', 'with --harness: keep its install in this folder'))
    .action(async (agent: string[], flags: RecordFlags) => {
      process.exitCode = await (await import('../tools/record/record.ts')).runRecord(agent, flags);
    });
}
