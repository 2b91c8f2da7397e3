// Options that several commands share. Nothing heavy is imported here, to keep --help quick.
import { InvalidArgumentError, Option, type Command } from 'commander';

export function filled(value: string): string {
  // An unset shell variable must not turn into "this folder".
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (!/^\d{1,9}$/.test(value) || Number(value) < least)
      throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
    return Number(value);
  };
}

export function laneIdentifier(value: string): string {
  if (!/^[a-z0-9][a-z0-9./-]*$/.test(value))
    throw new InvalidArgumentError('It must look like "product-mock/ubuntu".');
  return value;
}

export function folder(flag: string, description: string): Option {
  return new Option(`${flag} <dir>`, description).argParser(filled);
}

export function withConfig(command: Command): Command {
  return command
    .option('--config <file>', 'the platform config (default: platform.config.ts in this folder)')
    .addOption(new Option('--demo', 'use the built-in reference platform').conflicts('config'))
    .option(
      '--lane <name>',
      'the way to run: product-mock, product-live, cluster, or a lane of your config',
      'product-mock',
    );
}

export function withEvidence(command: Command): Command {
  return command
    .addOption(folder('--out', 'where the results go (default: a new folder in e2e-results/)'))
    .option('--json', 'print the result (evidence.json) on stdout, and the progress on stderr');
}

export function withKnownDefects(command: Command): Command {
  return command
    .option(
      '--known-defects <file>',
      "a file of known failures, which do not fail the run (default: the config's knownDefects)",
      filled,
    )
    .option('--adopt', "add this run's failures to the file of known defects");
}

export function withSource(command: Command): Command {
  return withConfig(
    command
      .addOption(folder('--workspace', 'the root of a built npm, pnpm, Yarn or Bun monorepo'))
      .addOption(folder('--tarballs', 'a folder of packed packages, instead of a workspace or beside it'))
      .option('--scope <@scope...>', 'seal these scopes: nothing of them comes from a remote registry')
      .option(
        '--external <name...>',
        'take these packages from the registry although they are yours, each as NAME or NAME@RANGE',
      )
      .option('--package <name...>', 'the entry packages, which are those that a user would install')
      .option('--no-pack-scripts', 'skip prepack, prepare and postpack'),
  ).option('--json', 'print the result on stdout, and the progress on stderr');
}

export const modeOption = (): Option =>
  new Option('--mode <mode>', 'how to install the packages').choices([
    'verdaccio',
    'tarball',
    'routed',
    'installer',
  ]);

export const cacheOption = (): Option =>
  folder('--cache', 'reuse an install of the same content from this folder');

export const commitOption = (): Option =>
  new Option('--commit <sha>', 'the commit that the packages must come from');
