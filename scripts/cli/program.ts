import { Command, CommanderError } from 'commander';
import { ProblemError, toProblem } from '../../drivers/core/errors.ts';
import { ownManifest } from '../../drivers/core/own-files.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { printJson, printProblem } from '../report/terminal.ts';

/** In the order of --help. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  init: async () => (await import('./init.ts')).initCommand(),
  doctor: async () => (await import('./doctor.ts')).doctorCommand(),
  run: async () => (await import('./run.ts')).runCommand(),
  explore: async () => (await import('./explore.ts')).exploreCommand(),
  matrix: async () => (await import('./matrix.ts')).matrixCommand(),
  up: async () => (await import('./up.ts')).upCommand(),
  install: async () => (await import('./install.ts')).installCommand(),
  pack: async () => (await import('./pack.ts')).packCommand(),
  smoke: async () => (await import('./smoke.ts')).smokeCommand(),
  journal: async () => (await import('./journal.ts')).journalCommand(),
  contain: async () => (await import('./contain.ts')).containCommand(),
  prove: async () => (await import('./prove.ts')).proveCommand(),
  scan: async () => (await import('./scan.ts')).scanCommand(),
  gate: async () => (await import('./gate.ts')).gateCommand(),
  audit: async () => (await import('./audit.ts')).auditCommand(),
  'mock-agent': async () => (await import('./mock-agent.ts')).mockAgentCommand(),
  record: async () => (await import('./record.ts')).recordCommand(),
};

/** Loads the command that is named, or else all of them, for --help and for Commander's suggestions. */
export async function createProgram(name?: string): Promise<Command> {
  const program = new Command('platform-e2e')
    .description(
      'Tests an agent-orchestration platform as its users install it. Start with "run --demo", or with "init" in your monorepo.',
    )
    .version(ownManifest().version)
    .showHelpAfterError('(add --help for usage)')
    .addHelpText(
      'afterAll',
      '\nExit codes: 0 passed, 1 failed, 2 bad usage or config, 3 blocked by a missing prerequisite.\n' +
        'The manual is in the package: start at README.md. docs/glossary.md explains the words used here.',
    )
    .exitOverride();
  const named = Object.entries(COMMANDS).find(([key]) => key === name)?.[1];
  for (const command of await Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load())))
    program.addCommand(command.copyInheritedSettings(program));
  return program;
}

export async function runProgram(name?: string): Promise<void> {
  await (await createProgram(name)).parseAsync();
}

/** Prints why a command failed. Returns the exit code. */
export function reportError(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT_CODES.passed;
  const problem =
    error instanceof CommanderError ? ({ kind: 'usage', message: error.message } as const) : toProblem(error);
  const end = process.argv.indexOf('--');
  if (process.argv.slice(0, end < 0 ? undefined : end).includes('--json'))
    printJson({ verdict: problem.kind, failures: [problem] });
  // Commander has printed its own errors. Any other error without a problem is a bug here, and its stack helps.
  if (error instanceof ProblemError) printProblem(problem);
  else if (!(error instanceof CommanderError)) console.error(error);
  return EXIT_CODES[problem.kind];
}
