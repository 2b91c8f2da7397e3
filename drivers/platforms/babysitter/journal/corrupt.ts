// Damages a valid run in place, in one seeded way. Each corruption is one that a careful reader can notice.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../core/files.ts';
import { readDocument } from './document.ts';
import { computeChecksum, eventText, textField, type Fields, type JournalEvent } from './event.ts';
import { readJournal } from './read.ts';
import { CACHE_FILE } from './tail.ts';

export const CORRUPTIONS = [
  'tamper',
  'truncate',
  'drop',
  'drop-tail',
  'reorder',
  'drift',
  'signature',
] as const;
export type Corruption = (typeof CORRUPTIONS)[number];

interface DamageTools {
  events: JournalEvent[];
  signatureField: string;
  at: (file: string) => string;
  pick: <T>(choices: readonly T[]) => T;
  below: (limit: number) => number;
  readFields: (file: string) => Fields;
}

/** The run has nothing that this kind of corruption could work on. */
export class NothingToCorrupt extends Error {}

const altered = (value: unknown): unknown =>
  typeof value === 'string' ? `${value}x` : { was: value ?? null };

/** Each returns what it did. */
const DAMAGE: Record<Corruption, (tools: DamageTools) => string> = {
  tamper({ events, pick, at, readFields }) {
    const { file, data } = pick(events);
    // Not a field that replay follows, so that only the checksum stands in the way.
    const key = pick([
      ...Object.keys(data).filter((name) => !/(Id|Key|Ref|^status|^kind)$/.test(name)),
      'note',
    ]);
    writeFileSync(at(file), eventText({ ...readFields(file), data: { ...data, [key]: altered(data[key]) } }));
    return `changed data.${key} in ${file}`;
  },
  truncate({ events, pick, below, at }) {
    const { file } = pick(events);
    const bytes = readFileSync(at(file));
    const kept = below(bytes.lastIndexOf('}'));
    writeFileSync(at(file), bytes.subarray(0, kept));
    return `cut ${file} to ${kept} bytes`;
  },
  drop({ events, pick, at }) {
    const { file } = pick(events.slice(0, -1));
    rmSync(at(file));
    return `removed ${file}`;
  },
  'drop-tail'({ events, pick, at, readFields }) {
    const head = existsSync(at(CACHE_FILE))
      ? (readFields(CACHE_FILE).journalHead as { seq?: number } | null)
      : null;
    const witnessed = events.findLastIndex((event) => {
      const ref = textField(event, 'resultRef') ?? textField(event, 'outputRef');
      return event.seq === head?.seq || (ref !== undefined && existsSync(at(ref)));
    });
    const { seq } = pick(events.slice(1, witnessed + 1));
    for (const { file } of events.slice(seq - 1)) rmSync(at(file));
    return `removed the events from ${seq} on`;
  },
  reorder({ events, pick, at }) {
    const later = pick(events.slice(1));
    const earlier = pick(events.slice(0, later.seq - 1));
    renameSync(at(earlier.file), at(later.file.replace(later.ulid, earlier.ulid)));
    renameSync(at(later.file), at(earlier.file.replace(earlier.ulid, later.ulid)));
    return `swapped the sequence numbers of events ${earlier.seq} and ${later.seq}`;
  },
  drift({ events, pick, at, readFields }) {
    const file = pick(events.flatMap((event) => textField(event, 'resultRef') ?? []));
    const result = readFields(file);
    const change =
      'result' in result
        ? { value: altered(result.value) }
        : { status: result.status === 'ok' ? 'error' : 'ok' };
    writeFileSync(at(file), eventText({ ...result, ...change }));
    return `changed the ${Object.keys(change).join()} in ${file}`;
  },
  signature({ events, signatureField, pick, below, at, readFields }) {
    const { file } = pick(
      events.filter((event) => typeof readFields(event.file)[signatureField] === 'string'),
    );
    const signature = Buffer.from(String(readFields(file)[signatureField]), 'base64');
    const index = below(signature.length);
    signature.writeUInt8(signature.readUInt8(index) ^ 1, index);
    const forged = { ...readFields(file), [signatureField]: signature.toString('base64') };
    writeFileSync(at(file), eventText({ ...forged, checksum: computeChecksum(forged) }));
    return `changed one bit of the signature in ${file}, and mended its checksum`;
  },
};

/** The same run, kind and seed give the same damage. Returns it in words. */
export async function corrupt(
  runDir: string,
  kind: Corruption,
  seed: number,
  signatureField = 'signature',
): Promise<string> {
  let draws = 0;
  const below = (limit: number): number =>
    Number.parseInt(sha256(`${seed} ${draws++}`).slice(0, 12), 16) % limit;
  return DAMAGE[kind]({
    events: (await readJournal(runDir)).events,
    signatureField,
    below,
    at: (file) => path.join(runDir, file),
    pick(choices) {
      const choice = choices[below(choices.length)];
      if (choice === undefined)
        throw new NothingToCorrupt(`The run has nothing for the corruption "${kind}".`);
      return choice;
    },
    readFields(file) {
      const document = readDocument(runDir, file);
      if (!document.ok) throw new NothingToCorrupt(`${file}: ${document.message}.`);
      return document.fields;
    },
  });
}
