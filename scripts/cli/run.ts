import { Command, Option } from 'commander';
import type { RunFlags } from '../lane/plan.ts';
import {
  cacheOption,
  commitOption,
  filled,
  folder,
  laneIdentifier,
  modeOption,
  withConfig,
  withEvidence,
  withKnownDefects,
} from './options.ts';

export function runCommand(): Command {
  return withKnownDefects(withEvidence(withConfig(new Command('run'))))
    .description('install the platform, run the tests on it, and check that nothing is left behind')
    .usage('[options] [-- PLAYWRIGHT_ARGS]')
    .argument('[playwright-args...]', 'passed on to "playwright test", such as --grep or --shard')
    .addOption(modeOption())
    .addOption(folder('--tarballs', 'install what "pack" wrote, instead of packing the workspace'))
    .addOption(commitOption())
    .addOption(cacheOption())
    .option(
      '--dispatch-mode <name>',
      "start the agent in this way, which is a name under the config's dispatch.modes",
    )
    .option(
      '--lane-id <id>',
      'the name of this run in the history that "gate" reads (default: the lane)',
      laneIdentifier,
    )
    .option('--rerun', 'run a failed lane once more; the first try moves to previous/')
    .option('--keep', "keep each test's sandbox, and print how to enter it")
    .option(
      '--upgrade-from <source>',
      'also test the upgrade from an old version: a folder of tarballs, or a version on the routed registry',
      filled,
    )
    .option('--scale', 'also test the UIs with 50 runs and 200 events')
    .option(
      '--corruptions',
      'also ask which journal corruptions the platform refuses; the answers gate nothing',
    )
    .option('--ledger', 'another name for --corruptions')
    .option(
      '--harness <id>',
      'use the live lane with this real coding agent: claude-code (default), codex, opencode, gemini, ...',
    )
    .addOption(
      new Option(
        '--rehearse',
        'run on stand-ins: a scripted model and a loopback registry, or a loopback cluster',
      ),
    )
    .addOption(
      new Option(
        '--refuse <status>',
        'with --rehearse: make the scripted model answer with this HTTP status',
      ).choices(['401', '429']),
    )
    .option('--transcript <file>', "have the mock agent play this for every turn, in place of the tests' own")
    .action(async (playwrightArgs: string[], flags: RunFlags, command: Command) => {
      if ((flags.harness ?? flags.rehearse) && command.getOptionValueSource('lane') === 'default')
        flags.lane = 'product-live';
      // The reference platform is deployed nowhere.
      if (flags.demo && flags.lane === 'cluster') flags.rehearse = true;
      // Loaded late, to keep --help and the mock agent quick.
      const { superviseLane } = await import('../lane/supervise.ts');
      process.exitCode = await superviseLane(flags, playwrightArgs);
    });
}
