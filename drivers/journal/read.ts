import path from 'node:path';
import { z } from 'zod';
import { namesIn } from '../support/files.ts';
import { parseJson, readTextIfPresent } from '../support/json.ts';
import { describeIssues } from '../support/text.ts';
import { checksumOf, EVENT_FILE, eventBodySchema, type Finding, type JournalEvent } from './event.ts';
import { Lifecycle, type EffectState, type RunState } from './lifecycle.ts';

export interface Journal {
  events: JournalEvent[];
  effects: EffectState[];
  state: RunState;
  /** Empty when the journal is valid. */
  findings: Finding[];
}

type Name = Pick<JournalEvent, 'file' | 'seq' | 'ulid'>;

async function listEventFiles(runDir: string, findings: Finding[]): Promise<Name[]> {
  // File managers leave dot files and others behind; only a visible .json file claims to be an event.
  const names = (await namesIn(path.join(runDir, 'journal'))).filter((name) => /^[^.].*\.json$/.test(name));
  if (names.length === 0) findings.push({ file: 'journal', rule: 'exists', message: 'there are no events' });
  return names
    .flatMap((name) => {
      const [file, [, seq, ulid] = []] = [`journal/${name}`, EVENT_FILE.exec(name) ?? undefined];
      if (ulid) return [{ file, seq: Number(seq), ulid }];
      findings.push({ file, rule: 'file-name', message: 'the name is not SEQUENCE.ULID.json' });
      return [];
    })
    .sort((a, b) => a.seq - b.seq);
}

function orderFindings({ file, seq, ulid }: Name, previous?: Name): Finding[] {
  const wanted = (previous?.seq ?? 0) + 1;
  const findings: Finding[] = [];
  if (seq !== wanted) {
    findings.push({
      file,
      rule: 'sequence',
      message: seq < wanted ? `sequence number ${seq} is used twice` : `event ${wanted} is missing`,
    });
  }
  if (previous && ulid <= previous.ulid) {
    findings.push({
      file,
      rule: 'ulid-order',
      message: `its ULID is not after that of event ${previous.seq}`,
    });
  }
  return findings;
}

async function readEvent(runDir: string, name: Name, findings: Finding[]): Promise<JournalEvent | undefined> {
  const { file } = name;
  const raw = parseJson(
    (await readTextIfPresent(path.join(runDir, file))) ?? '',
    z.record(z.string(), z.unknown()),
  );
  const body = raw.ok ? eventBodySchema.safeParse(raw.value) : undefined;
  if (!raw.ok || !body?.success) {
    const message = !raw.ok ? `the file is ${raw.why}` : body?.error ? describeIssues(body.error) : '';
    findings.push({ file, rule: 'readable', message });
    return undefined;
  }
  if (checksumOf(raw.value) !== body.data.checksum) {
    findings.push({ file, rule: 'checksum', message: 'the content does not match its checksum' });
  }
  return { ...name, ...body.data };
}

/** Reads and validates a run's journal. The platform verifies no checksum, so nothing here relies on it. */
export async function readJournal(runDir: string): Promise<Journal> {
  const findings: Finding[] = [];
  const events: JournalEvent[] = [];
  const lifecycle = new Lifecycle();
  let previous: Name | undefined;
  for (const name of await listEventFiles(runDir, findings)) {
    findings.push(...orderFindings(name, previous));
    previous = name;
    const event = await readEvent(runDir, name, findings);
    if (!event) continue;
    events.push(event);
    findings.push(...lifecycle.apply(event));
  }
  return { events, effects: lifecycle.effects, state: lifecycle.state, findings };
}
