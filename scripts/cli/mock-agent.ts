import { Command } from 'commander';

export function mockAgentCommand(): Command {
  return new Command('mock-agent')
    .description('play a transcript as an ACP agent on stdio')
    .option(
      '--transcript <file>',
      'a transcript file, or the name of a shipped one (default: a short greeting)',
    )
    .action(async ({ transcript }: { transcript?: string }) => {
      await (await import('../../drivers/agents/mock/serve.ts')).runMockAgent(transcript);
    });
}
