import { Command } from 'commander';

export function mockAgentCommand(): Command {
  return new Command('mock-agent')
    .description('play a transcript as an ACP agent on stdio')
    .option(
      '--transcript <file>',
      'a transcript file, or the name of a shipped one (default: a short greeting)',
    )
    .action(async ({ transcript }: { transcript?: string }) => {
      const [{ serveTranscript }, { readTranscript, transcriptFile }] = await Promise.all([
        import('../../drivers/agents/mock/serve.ts'),
        import('../../drivers/agents/mock/transcript.ts'),
      ]);
      await serveTranscript(await readTranscript(await transcriptFile(transcript)));
      process.exit(0);
    });
}
