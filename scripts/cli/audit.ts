import { Command } from 'commander';
import type { AuditFlags } from '../tools/audit/audit.ts';

/** These repeat, since a flag with a list would swallow the folder after it. */
const repeated = (value: string, earlier?: string[] | false): string[] => [...(earlier || []), value];

export function auditCommand(): Command {
  return new Command('audit')
    .description('check that every suite of a repository is gated, keeps its floors and does not sleep')
    .argument('[dir]', "the repository's root; none of its code is run", '.')
    .option(
      '--pr-workflow <file>',
      'a workflow that gates pull requests; repeatable (default: by trigger)',
      repeated,
    )
    .option(
      '--release-workflow <file>',
      'a workflow that gates releases; repeatable (default: by trigger and name)',
      repeated,
    )
    .option(
      '--coverage <file>',
      "an lcov file or Vitest's JSON summary; repeatable (default: each coverage/ folder)",
      repeated,
    )
    .option('--no-coverage', 'leave the coverage floors unchecked')
    .option('--base <ref>', 'fail if a floor is lower, or the baseline larger, than at this git ref')
    .option('--allow-lower', 'log that instead of failing')
    .option('--update', 'raise testing/floors.json and shrink the baseline to what is there now')
    .option('--adopt', "write today's breaches of the time policy to testing/time-baseline.json")
    .option('--table <file>', 'write the maturity table between its markers in this file of the repository')
    .option('--check', 'fail if that table is out of date, and write nothing')
    .option('--json', 'print the result as JSON')
    .action(async (dir: string, flags: AuditFlags) => {
      process.exitCode = await (await import('../tools/audit/print.ts')).runAudit(dir, flags);
    });
}
