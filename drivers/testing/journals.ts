import { createHash } from 'node:crypto';
import { tempDir, writeFiles } from './files.ts';

export type Event = readonly [type: string, data?: Record<string, unknown>];

export const created: Event = ['RUN_CREATED'];
export const completed: Event = ['RUN_COMPLETED'];
export const requested = (effectId: string): Event => [
  'EFFECT_REQUESTED',
  { effectId, invocationKey: `key-${effectId}`, kind: 'agent' },
];
export const resolved = (effectId: string, status = 'ok'): Event => ['EFFECT_RESOLVED', { effectId, status }];

export function eventFile(seq: number, ulid = seq) {
  return `journal/${String(seq).padStart(6, '0')}.${String(ulid).padStart(26, '0')}.json`;
}

/** The checksum is worked out here on purpose, apart from the code under test. */
export function eventText([type, data = {}]: Event) {
  const body = { type, recordedAt: '2026-01-01T00:00:00.000Z', data };
  const checksum = createHash('sha256')
    .update(`${JSON.stringify(body, null, 2)}\n`)
    .digest('hex');
  return `${JSON.stringify({ ...body, checksum }, null, 2)}\n`;
}

export function runWith(...events: Event[]) {
  return writeFiles(
    tempDir(),
    Object.fromEntries(events.map((event, index) => [eventFile(index + 1), eventText(event)])),
  );
}
