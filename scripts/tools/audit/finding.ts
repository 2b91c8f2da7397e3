import type { Place } from './documents.ts';

export const TIME_KINDS = ['sleep', 'inline-timeout', 'timeout-cap', 'retries'] as const;
export type TimeKind = (typeof TIME_KINDS)[number];

export const KINDS = [
  'orphan',
  'unknown',
  'never-picked',
  'floor',
  'lowered',
  ...TIME_KINDS,
  'unparsed',
  'drift',
] as const;

export interface Finding extends Place {
  kind: (typeof KINDS)[number];
  message: string;
  /** The folder of the package. */
  workspace?: string;
  /** Of `orphan` and `unknown`: the kinds of workflow, and the test files that they leave out. */
  gates?: string[];
  tests?: string[];
}

export interface TimeFinding extends Finding {
  kind: TimeKind;
  /** Milliseconds or retries. Null if it is not a constant, or has no bound. */
  amount: number | null;
}
