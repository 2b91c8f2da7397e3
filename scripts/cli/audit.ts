import { existsSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import type { AuditFlags } from '../tools/audit/audit.ts';
import type { ReviewFlags } from '../tools/audit/review/review.ts';
import type { SampleFlags } from '../tools/audit/review/sample.ts';
import { filled, folder, wholeNumber } from './options.ts';

const ROOT = "the repository's root; none of its code is run";

/** These repeat, since a flag with a list would swallow the folder after it. */
const repeated = (value: string, earlier?: string[] | false): string[] => [...(earlier || []), value];

function namedGlob(value: string, earlier: [string, string][] = []): [string, string][] {
  const [, name, glob] = /^([^=]+)=(.+)$/.exec(value) ?? [];
  if (!name || !glob) throw new InvalidArgumentError('It must look like "api=packages/api/**".');
  return [...earlier, [name, glob]];
}

async function runAudit(dir: string, flags: AuditFlags): Promise<void> {
  process.exitCode = await (await import('../tools/audit/print.ts')).runAudit(dir, flags);
}

/** Commander hands the flags of `audit` to `audit` wherever they stand, so --json is fetched from there. */
function addSubcommand(
  audit: Command,
  name: string,
  run: (dir: string, command: Command) => Promise<void>,
): Command {
  const listGiven = (command: Command): string[] =>
    command.options.flatMap((one) =>
      command.getOptionValueSource(one.attributeName()) === 'cli' ? (one.long ?? []) : [],
    );
  const command = audit.command(name).argument('[dir]', ROOT, filled, '.');
  return command.showHelpAfterError('(add --help for usage)').action(async (dir: string) => {
    // "audit review" has always audited a project in a folder of that name.
    const isBare = command.args.length === 0 && listGiven(command).length === 0;
    if (isBare && existsSync(`${name}/package.json`)) return runAudit(name, audit.opts());
    const stray = listGiven(audit).find((flag) => flag !== '--json');
    if (stray) command.error(`error: '${stray}' is an option of "audit" alone, not of "audit ${name}"`);
    return run(dir, command);
  });
}

function addReviewCommands(audit: Command): void {
  const sample = addSubcommand(audit, 'sample', async (dir, command) => {
    if (!('seed' in command.opts())) command.error("error: required option '--seed <n>' not specified");
    await (
      await import('../tools/audit/review/print.ts')
    ).runSample(dir, command.optsWithGlobals<SampleFlags>());
  })
    .description('draw a seeded sample of tests from each area, and write a review form for each')
    .option('--seed <n>', 'required; the same seed draws the same tests', wholeNumber(0))
    .option('--per-area <n>', 'how many tests to draw from each area', wholeNumber(1), 20)
    .option(
      '--area <name=glob>',
      'an area; repeatable (default: "areas" in testing/audit.json, or each workspace)',
      namedGlob,
    )
    .option(
      '--report <file>',
      "draw from the cases that ran in this JUnit file, or Playwright's or Vitest's JSON; repeatable",
      repeated,
    );
  const review = addSubcommand(audit, 'review', async (dir, command) => {
    const { runReview } = await import('../tools/audit/review/print.ts');
    process.exitCode = await runReview(dir, command.optsWithGlobals<ReviewFlags>());
  })
    .description("check the sample's forms, and count reviewed, outstanding and stale tests for each area")
    .option(
      '--strict',
      'fail on any outstanding, stale or weak test (default: "reviewPolicy" in testing/audit.json)',
    );
  for (const command of [sample, review])
    command
      .addOption(
        folder(
          '--reviews',
          "the folder of the sample and its forms (default: the repository's testing/reviews)",
        ),
      )
      .option('--json', 'print the result as JSON');
}

export function auditCommand(): Command {
  const audit = new Command('audit')
    .exitOverride()
    .description(
      'check that CI runs every test of a repository, that no suite shrinks, and that no test sleeps',
    )
    .argument('[dir]', ROOT, '.')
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
    .action(runAudit);
  addReviewCommands(audit);
  return audit;
}
