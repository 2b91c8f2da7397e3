import { z } from 'zod';
import { sha256 } from '../support/files.ts';

export const EVENT_FILE = /^(\d{6,})\.([0-9A-HJKMNP-TV-Z]{26})\.json$/;

export const eventBodySchema = z.object({
  type: z.string().min(1),
  recordedAt: z.string(),
  data: z.record(z.string(), z.unknown()),
  checksum: z.string(),
});

export interface JournalEvent extends z.infer<typeof eventBodySchema> {
  /** From the run directory. */
  file: string;
  seq: number;
  ulid: string;
}

/** Of the event without its checksum, keys in file order. It covers neither the file name nor other events. */
export function checksumOf(event: Record<string, unknown>): string {
  return sha256(`${JSON.stringify({ ...event, checksum: undefined }, null, 2)}\n`);
}

export function textField(event: JournalEvent, name: string): string | undefined {
  const value = event.data[name];
  return typeof value === 'string' ? value : undefined;
}

export interface Finding {
  file: string;
  rule: string;
  message: string;
}
