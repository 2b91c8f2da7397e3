import type { Target } from './cli.ts';

/** A run on disk, whoever created it. */
export interface RunLocation {
  id: string;
  dir: string;
}

/** What stage 2 hands on. */
export interface Run extends RunLocation {
  /** @internal */
  target: Target;
}
