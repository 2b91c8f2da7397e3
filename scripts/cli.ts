#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { ProblemError, toProblem } from '../drivers/core/errors.ts';
import { ownManifest } from '../drivers/core/own-files.ts';
import { auditCommand } from './cli/audit.ts';
import { containCommand } from './cli/contain.ts';
import { doctorCommand } from './cli/doctor.ts';
import { gateCommand } from './cli/gate.ts';
import { initCommand } from './cli/init.ts';
import { installCommand } from './cli/install.ts';
import { journalCommand } from './cli/journal.ts';
import { mockAgentCommand } from './cli/mock-agent.ts';
import { packCommand } from './cli/pack.ts';
import { proveCommand } from './cli/prove.ts';
import { recordCommand } from './cli/record.ts';
import { runCommand } from './cli/run.ts';
import { scanCommand } from './cli/scan.ts';
import { smokeCommand } from './cli/smoke.ts';
import { upCommand } from './cli/up.ts';
import { EXIT_CODES } from './exit-codes.ts';
import { printJson, printProblem } from './report/terminal.ts';

const program = new Command('platform-e2e')
  .description('Tests an agent-orchestration platform as its users install it.')
  .version(ownManifest().version)
  .showHelpAfterError('(add --help for usage)')
  .addHelpText(
    'afterAll',
    '\nExit codes: 0 passed, 1 failed, 2 bad usage or config, 3 blocked by a missing prerequisite.',
  )
  .exitOverride();
const COMMANDS = [
  initCommand,
  doctorCommand,
  runCommand,
  upCommand,
  installCommand,
  packCommand,
  smokeCommand,
  journalCommand,
  containCommand,
  proveCommand,
  scanCommand,
  gateCommand,
  auditCommand,
  mockAgentCommand,
  recordCommand,
];
for (const command of COMMANDS) program.addCommand(command().copyInheritedSettings(program));

function report(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT_CODES.passed;
  const problem =
    error instanceof CommanderError ? ({ kind: 'usage', message: error.message } as const) : toProblem(error);
  const ownFlags = process.argv.slice(
    0,
    process.argv.includes('--') ? process.argv.indexOf('--') : undefined,
  );
  if (ownFlags.includes('--json')) printJson({ verdict: problem.kind, failures: [problem] });
  // Commander has said its piece. An error that is nobody's problem is a bug here, and its stack helps.
  if (error instanceof ProblemError) printProblem(problem);
  else if (!(error instanceof CommanderError)) console.error(error);
  return EXIT_CODES[problem.kind];
}

await program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});
