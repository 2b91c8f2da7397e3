import type { Target } from './cli.ts';
import { DEFAULT_VERBS, defaultCommands } from './default-commands.ts';
import { adapted, type Commands } from './own-commands.ts';

export function commandsOf({ platform }: Target): Commands {
  const own = platform.orchestrator?.commands;
  return own ? adapted(own) : defaultCommands;
}

/** What messages call a command. */
export function verbOf({ platform }: Target, command: keyof typeof DEFAULT_VERBS): string {
  return platform.orchestrator?.commands ? `orchestrator.commands.${command}` : DEFAULT_VERBS[command];
}
