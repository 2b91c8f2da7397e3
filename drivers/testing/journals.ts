import { createHash, sign, type KeyObject } from 'node:crypto';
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
export function eventText([type, data = {}]: Event, key?: KeyObject) {
  const plain = { type, recordedAt: '2026-01-01T00:00:00.000Z', data };
  const signature =
    key && sign(null, Buffer.from(`${JSON.stringify(plain, null, 2)}\n`), key).toString('base64');
  const body = { ...plain, signature };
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

/** The files of a whole run, as the real platform lays them out. `cacheLag` is how far its state cache is behind. */
export function runFiles(
  events: Event[],
  { cacheLag = 0, key }: { cacheLag?: number; key?: KeyObject } = {},
) {
  const head = Math.max(1, events.length - cacheLag);
  const files: Record<string, unknown> = {
    'run.json': {},
    'state/state.json': { journalHead: { seq: head, ulid: String(head).padStart(26, '0') } },
  };
  events.forEach(([type, data = {}], index) => {
    const refer = (field: string, file: string, content: object) => (
      (files[file] = content),
      { [field]: file }
    );
    const dir = `tasks/${String(data.effectId)}`;
    const value = data.status === 'ok' ? { value: { text: 'hi' }, result: { text: 'hi' } } : {};
    const refs = {
      EFFECT_REQUESTED: () => refer('taskDefRef', `${dir}/task.json`, data),
      EFFECT_RESOLVED: () => refer('resultRef', `${dir}/result.json`, { ...data, ...value }),
      EFFECT_CANCELLED: () => void refer('', `${dir}/result.json`, { ...data, status: 'cancelled' }),
      RUN_COMPLETED: () => refer('outputRef', 'state/output.json', {}),
    }[type]?.();
    files[eventFile(index + 1)] = eventText([type, { ...data, ...refs }], key);
  });
  return files;
}
