import { Command, Option } from 'commander';
import type { GateFlags, GateName } from '../tools/gates/run-gate.ts';
import { folder, laneIdentifier, wholeNumber } from './options.ts';

const matrixFile = (): Option =>
  new Option('--matrix <file>', 'which harness runs on which OS').default(
    'e2e-tests/harness-os-support.json',
  );
const quarantineFile = (): Option =>
  new Option('--quarantine <file>', 'the quarantined lanes').default('e2e-tests/quarantine.json');
const clock = (): Option => new Option('--now <time>', 'judge as of this time, such as 2026-03-01T12:00:00Z');
const ledger = (): Option[] => [
  new Option('--ledger <file>', 'use this file as the ledger, which is the history of verdicts').conflicts(
    'branch',
  ),
  new Option('--branch <name>', 'use the ledger in this branch of the remote "origin"'),
  clock(),
];

export function gateCommand(): Command {
  const gate = new Command('gate')
    .description('in CI: decide a merge or a release from the results of earlier runs')
    .exitOverride();
  const add = (name: GateName, description: string, ...options: Option[]): Command => {
    const command = gate.command(name).description(description);
    for (const option of [
      ...options,
      new Option('--json', 'print the result on stdout, and the table on stderr'),
    ])
      command.addOption(option);
    return command.action(async () => {
      process.exitCode = await (
        await import('../tools/gates/run-gate.ts')
      ).runGate(name, command.opts<GateFlags>(), command.args[0]);
    });
  };

  add(
    'matrix',
    'show every harness on every OS; fail on a cell that blocks a release',
    matrixFile(),
    new Option('--all-green', 'require every cell settled and every lane green'),
    quarantineFile(),
    ...ledger(),
  );
  add(
    'lanes',
    "list the lanes of a schedule, also as the step's output",
    matrixFile(),
    new Option('--schedule <name>', 'the schedule whose lanes to list')
      .choices(['nightly', 'weekly'])
      .default('nightly'),
    clock(),
  );
  add(
    'ledger',
    'add results to the ledger',
    ...ledger(),
    new Option('--expect <json>', 'a list of lanes; one without evidence is recorded as blocked'),
  ).argument('<dir>', 'a folder that holds evidence.json files, at any depth');
  add(
    'quarantine',
    'judge the quarantined lanes, and propose flaky ones',
    quarantineFile(),
    ...ledger(),
    new Option('--open-issues', 'open or update a GitHub issue for each proposal, through gh'),
  );
  add(
    'freshness',
    'block a release unless the newest Tier-1 run is recent and green',
    matrixFile(),
    quarantineFile(),
    ...ledger(),
    new Option('--run <id>', 'judge this workflow run instead'),
  );
  add('promotion', 'say whether product-mock has had 14 stable days', ...ledger());
  add(
    'merge',
    "make one verdict and one report of each lane's shards",
    new Option('--lane-id <id...>', 'the lanes that must be there')
      .argParser((id, earlier?: string[]) => [...(earlier ?? []), laneIdentifier(id)])
      .makeOptionMandatory(),
    new Option('--shards <n>', 'how many shards each has').argParser(wholeNumber(1)).makeOptionMandatory(),
    folder('--out', 'where the results go, in a folder for each lane').makeOptionMandatory(),
  ).argument('<dir>', "the folder that holds the shards' output folders");
  add('teardown', "require that a lane's teardown ran and found nothing").argument(
    '<dir>',
    "a lane's output folder",
  );
  return gate;
}
