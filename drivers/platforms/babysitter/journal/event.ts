import { z } from 'zod';
import { sha256 } from '../../../core/files.ts';

export const EVENT_FILE = /^(\d{6,})\.([0-9A-HJKMNP-TV-Z]{26})\.json$/;

export const eventBodySchema = z.object({
  type: z.string().min(1),
  recordedAt: z.iso.datetime({ offset: true, error: 'must be an ISO time' }),
  data: z.record(z.string(), z.unknown()),
  checksum: z.string(),
});

export interface JournalEvent extends z.infer<typeof eventBodySchema> {
  /** From the run directory. */
  file: string;
  seq: number;
  ulid: string;
}

export type EventName = Pick<JournalEvent, 'file' | 'seq' | 'ulid'>;
export type Fields = Record<string, unknown>;

/** As the platform writes it: keys in file order, two spaces, one newline. */
export function eventText(event: unknown): string {
  return `${JSON.stringify(event, null, 2)}\n`;
}

/** Of the event without its checksum. It covers neither the file name nor other events. */
export function computeChecksum(event: Fields): string {
  return sha256(eventText({ ...event, checksum: undefined }));
}

export function textField(event: JournalEvent, name: string): string | undefined {
  const value = event.data[name];
  return typeof value === 'string' ? value : undefined;
}

export type Rule =
  | 'exists'
  | 'file-name'
  | 'size'
  | 'readable'
  | 'checksum'
  | 'signature'
  | 'sequence'
  | 'ulid-order'
  | 'run-created'
  | 'one-ending'
  | 'effect-pairing'
  | 'missing-file'
  | 'contradiction'
  | 'lost-tail';

export interface Finding {
  /** From the run directory. */
  file: string;
  rule: Rule;
  message: string;
}

export function describeFinding({ file, rule, message }: Finding): string {
  return `${/[\n\r]/.test(file) ? JSON.stringify(file) : file}: ${message} (${rule})`;
}
