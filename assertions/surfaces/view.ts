import type { RunStatus, Truth } from '../../drivers/platforms/truth.ts';

/** A run as one UI shows it at one instant. What it cannot show is left out. */
export interface RunView extends Pick<Truth, 'approvalPending' | 'steps' | 'answers'> {
  /** The status in the UI's own words. */
  label: string;
  /** All that those words can mean. */
  statuses: readonly RunStatus[];
  phases?: readonly string[];
  /** Null where the UI shows a banner for a finished run, and there is none. */
  outcome?: string | null;
  /** Newest first. */
  events?: Truth['events'];
  /** The UI has only this many of the newest events. */
  eventWindow?: number;
}
