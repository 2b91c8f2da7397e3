import type { Argv, Child } from '../../core/sandbox/child.ts';
import type { CommandResult } from '../../core/sandbox/command.ts';

/** How a turn ended, as whoever ran the agent tells it. */
export type TurnReport = { ok: true; text: string } | { ok: false; reason: string; details?: string };

/** A turn that is under way, by either way of dispatch. */
export interface Launch {
  /** Names the reporter in messages. */
  by: string;
  argv: Argv;
  child: Child;
  /** How long the child may take. */
  limitMs: number;
  /** Called once the child has ended. */
  report(result: CommandResult): Promise<TurnReport>;
}
