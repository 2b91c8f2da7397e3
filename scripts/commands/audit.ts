import { Command } from 'commander';

export function auditCommand(): Command {
  return new Command('audit')
    .description("list a repository's test files by workspace")
    .argument('[dir]', "the repository's root", '.')
    .action(async (dir: string) => {
      process.exitCode = await (await import('../audit/audit.ts')).runAudit(dir);
    });
}
