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
    .description('run a lane: install, create, dispatch, journal, ui, teardown')
    .usage('[options] [-- PLAYWRIGHT_ARGS]')
    .argument('[playwright-args...]', 'passed on to "playwright test", such as --grep or --shard')
    .addOption(modeOption())
    .addOption(folder('--tarballs', 'install what "pack" wrote, instead of packing the workspace'))
    .addOption(commitOption())
    .addOption(cacheOption())
    .option('--dispatch-mode <name>', "one of the config's dispatch.modes")
    .option('--lane-id <id>', 'what the ledger calls this run (default: the lane)', laneIdentifier)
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
      'the real harness of the live lane: claude-code (default), codex, opencode, gemini, ...',
    )
    .addOption(
      new Option(
        '--rehearse',
        'run on stand-ins: a scripted model and a loopback registry, or a loopback cluster',
      ).conflicts('mode'),
    )
    .addOption(
      new Option('--refuse <status>', 'make the scripted model answer with this').choices(['401', '429']),
    )
    .option('--transcript <file>', "the mock agent plays this for every turn, in place of the tests' own")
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
