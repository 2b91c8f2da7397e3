import { Command, InvalidArgumentError } from 'commander';
import type { ContainFlags } from '../tools/contain/contain.ts';
import { wholeNumber } from './options.ts';

function addGlob(glob: string, earlier: string[] = []): string[] {
  if (glob === '') throw new InvalidArgumentError('It is empty.');
  return [...earlier, glob];
}

export function containCommand(): Command {
  return new Command('contain')
    .description('run any command with a fresh HOME and TMPDIR, and fail if it leaves a process or a file')
    .usage('[options] -- COMMAND...')
    .argument('<command...>', 'a program and its arguments; no shell is involved')
    .option(
      '--allow <glob>',
      'files that may be left in a folder that is judged, such as ".cache/**"; repeatable',
      addGlob,
    )
    .option('--judge-cwd', 'also fail on files that it adds, changes or removes in the current folder')
    .option('--grace <ms>', 'time for processes that are already on their way out', wholeNumber(0), 500)
    .option('--json', "print the result on stdout, and the command's output on stderr")
    .action(async (argv: [string, ...string[]], flags: ContainFlags) => {
      process.exitCode = await (await import('../tools/contain/contain.ts')).runContained(argv, flags);
    });
}
