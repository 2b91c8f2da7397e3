import path from 'node:path';
import { namesIn } from '../../../core/files.ts';
import { describeIssues } from '../../../core/text.ts';
import { EVENT_LIMIT_MB, readDocument } from './document.ts';
import {
  computeChecksum,
  EVENT_FILE,
  eventBodySchema,
  textField,
  type EventName,
  type Finding,
  type JournalEvent,
} from './event.ts';
import { Lifecycle, type EffectState } from './lifecycle.ts';
import { metadataFindings, referenceFindings } from './references.ts';
import { signatureFault, type Signing } from './signing.ts';
import type { RunState } from '../../record.ts';
import { readWitnesses, tailFindings } from './tail.ts';

export interface JournalSummary {
  /** How many events it has. */
  eventCount: number;
  /** What the run has asked for, with each result. */
  effects: EffectState[];
  /** The state in which the journal leaves the run. */
  state: RunState;
  /** The rules that the journal breaks. It is empty when the journal is valid. */
  findings: Finding[];
}

/** A journal in babysitter's format, as `readJournal` gives it. */
export interface Journal extends JournalSummary {
  /** The events, oldest first. */
  events: JournalEvent[];
}

async function listEventFiles(runDir: string, findings: Finding[] = []): Promise<EventName[]> {
  // File managers leave dot files and others behind; only a visible .json file claims to be an event.
  const names = (await namesIn(path.join(runDir, 'journal'))).filter((name) => /^[^.].*\.json$/s.test(name));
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

function orderFindings({ file, seq, ulid }: EventName, previous?: EventName): Finding[] {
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

function readEvent(
  runDir: string,
  name: EventName,
  findings: Finding[],
  signing?: Signing,
): JournalEvent | undefined {
  const { file } = name;
  const document = readDocument(runDir, file, EVENT_LIMIT_MB);
  if (!document.ok) return void findings.push({ file, rule: document.rule, message: document.message });
  const body = eventBodySchema.safeParse(document.fields);
  if (!body.success)
    return void findings.push({ file, rule: 'readable', message: describeIssues(body.error) });
  if (computeChecksum(document.fields) !== body.data.checksum)
    findings.push({ file, rule: 'checksum', message: 'the content does not match its checksum' });
  const forged = signing && signatureFault(document.fields, signing);
  if (forged) findings.push({ file, rule: 'signature', message: forged });
  return { ...name, ...body.data };
}

/** Validates a run's journal, holding one event at a time. The platform verifies no checksum, so nothing here relies on it. */
export async function scanJournal(
  runDir: string,
  signing?: Signing,
  onEvent?: (event: JournalEvent) => void,
): Promise<JournalSummary> {
  const findings: Finding[] = [];
  const lifecycle = new Lifecycle();
  const witnesses = await readWitnesses(runDir);
  const recovered = (await namesIn(runDir)).some((name) => name.startsWith('journal.process-error.bak.'));
  const names = await listEventFiles(runDir, findings);
  const { keptState } = witnesses;
  let eventCount = 0;
  let identity: JournalEvent | undefined;
  names.forEach((name, index) => {
    findings.push(...orderFindings(name, names[index - 1]));
    const event = readEvent(runDir, name, findings, signing);
    if (!event) return;
    eventCount++;
    onEvent?.(event);
    const effect = lifecycle.effect(textField(event, 'effectId') ?? '');
    const context = { runDir, recovered, keptState, effect };
    findings.push(...lifecycle.apply(event), ...referenceFindings(event, context));
    if (event.type === 'RUN_CREATED' || event.type === 'PROCESS_ASSIGNED') identity = event;
  });
  if (identity) findings.push(...metadataFindings(identity, runDir));
  // An event that could not be read may be the very one that seems lost.
  const lost = eventCount === names.length ? tailFindings(runDir, witnesses, names, lifecycle) : [];
  return { eventCount, effects: lifecycle.effects, state: lifecycle.state, findings: findings.concat(lost) };
}

/** Reads and validates the journal in a run's folder, in babysitter's format. */
export async function readJournal(runDir: string, signing?: Signing): Promise<Journal> {
  const events: JournalEvent[] = [];
  return { ...(await scanJournal(runDir, signing, (event) => events.push(event))), events };
}
