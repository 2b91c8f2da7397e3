import type { TurnReport } from '../../agents/acp/prompt.ts';
import type { Argv, Child } from '../../core/sandbox/child.ts';
import type { CommandResult } from '../../core/sandbox/command.ts';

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
