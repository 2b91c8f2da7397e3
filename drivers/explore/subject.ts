import type { Sandbox } from '../core/sandbox/sandbox.ts';
import type { Platform } from '../platforms/driver.ts';
import type { Construct, Step } from '../platforms/program.ts';

/** The installed platform, as much of it as exploring needs. */
export interface Subject {
  /** Those that the driver has and the config leaves on. */
  constructs: readonly Construct[];
  render(program: Step): string;
  commandMs: number;
  recoveryMs: number;
  createSandbox(): Promise<Sandbox>;
  /** Starts the driver in a sandbox, for one case. */
  start(sandbox: Sandbox): { platform(): Promise<Platform> } & AsyncDisposable;
}
