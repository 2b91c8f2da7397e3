import { Command, InvalidArgumentError, Option } from 'commander';
import type { ExploreFlags } from '../tools/explore/explore.ts';
import { cacheOption, folder, wholeNumber, withConfig, withKnownDefects } from './options.ts';

function shard(value: string): ExploreFlags['shard'] {
  const [index = 0, total = 0] = /^(\d{1,3})\/(\d{1,3})$/.exec(value)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > total) throw new InvalidArgumentError('It must look like 1/3, 2/3 or 3/3.');
  return { index, total };
}

export function exploreCommand(): Command {
  const command = withConfig(new Command('explore'))
    .description(
      'find defects that no test asks about: generated programs, crashes at every write, and races',
    )
    .option('--seed <n>', 'the seed of the search (default: a new one)', wholeNumber(0))
    .addOption(
      new Option('--cases <n>', 'stop after this many cases').argParser(wholeNumber(1)).conflicts('budget'),
    )
    .option('--budget <seconds>', 'start no case this long after the install (default: 100)', wholeNumber(1))
    .addOption(
      new Option('--only <kind>', 'try only one kind of case').choices(['programs', 'crashes', 'races']),
    )
    .option('--sessions', 'explore the sessions of a platform that has runs too')
    .option('--shard <i/n>', 'take one share of the cases; every shard needs the same --seed', shard)
    .option('--jobs <n>', 'cases that run at once (default: one for each core)', wholeNumber(1))
    .addOption(
      new Option('--replay <file>', 'run one saved case: exit 1 while its defect is there').conflicts([
        'seed',
        'cases',
        'budget',
        'only',
        'sessions',
        'shard',
        'knownDefects',
        'adopt',
      ]),
    );
  return withKnownDefects(command)
    .addOption(cacheOption())
    .addOption(folder('--out', 'where the results go (default: a new folder in e2e-results/)'))
    .option('--json', 'print the result on stdout, and the progress on stderr')
    .action(async (flags: ExploreFlags) => {
      process.exitCode = await (await import('../tools/explore/explore.ts')).runExplore(flags);
    });
}
