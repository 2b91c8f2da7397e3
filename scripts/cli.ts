#!/usr/bin/env node
// Loads only what the command needs: a platform may start the mock agent for every turn.
const [command, ...args] = process.argv.slice(2);

async function main(): Promise<void> {
  const isPlain = args.length === 0 || (args.length === 2 && args[0] === '--transcript');
  // Commander alone takes half as long to load as Node to start, so the usual forms do without it.
  if (command === 'mock-agent' && isPlain)
    await (await import('../drivers/agents/mock/serve.ts')).runMockAgent(args[1]);
  else await (await import('./cli/program.ts')).runProgram(command);
}

await main().catch(async (error: unknown) => {
  process.exitCode = (await import('./cli/program.ts')).reportError(error);
});
