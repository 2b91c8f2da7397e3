import type { Position } from './repo/documents.ts';
import { SETTINGS_FILE } from './repo/repo.ts';

/** The heading of each kind of finding, in the order in which they are listed. */
export const TITLES = {
  orphan: 'Suites that no workflow gates',
  unknown: `Suites that a workflow may or may not gate (say so under "runBy" in ${SETTINGS_FILE})`,
  'never-picked': 'Test files that no runner picks up',
  floor: 'Floors',
  lowered: 'Lowered against the base (--allow-lower lets it through)',
  sleep: 'Real-time sleeps',
  'inline-timeout': 'Timeouts raised inline',
  'timeout-cap': 'Timeouts over the cap',
  retries: 'Retries in unit suites',
  unparsed: 'Test files that do not parse',
  drift: 'Maturity table',
};

export const TIME_KINDS = ['sleep', 'inline-timeout', 'timeout-cap', 'retries'] as const;

export interface Finding extends Position {
  kind: keyof typeof TITLES;
  message: string;
  /** The folder of the package. */
  workspace?: string;
  /** Of `orphan` and `unknown`: the kinds of workflow, and the test files that they leave out. */
  gates?: string[];
  tests?: string[];
}

export interface TimeFinding extends Finding {
  kind: (typeof TIME_KINDS)[number];
  /** Milliseconds or retries. Null if it is not a constant, or has no bound. */
  amount: number | null;
}
