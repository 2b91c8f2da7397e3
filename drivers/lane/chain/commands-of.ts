import type { Target } from './cli.ts';
import { DEFAULT_VERBS, defaultCommands } from '../../platforms/babysitter/driver.ts';
import { adapted, type Commands } from '../../platforms/commands/driver.ts';

export function commandsOf({ config }: Target): Commands {
  const own = config.orchestrator?.commands;
  return own ? adapted(own) : defaultCommands;
}

/** What messages call a command. */
export function verbOf({ config }: Target, command: keyof typeof DEFAULT_VERBS): string {
  return config.orchestrator?.commands ? `orchestrator.commands.${command}` : DEFAULT_VERBS[command];
}
