import { existsSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { sha256 } from '../../../core/files.ts';
import { excerpt } from '../../../core/text.ts';
import { readDocument, readValue } from './document.ts';
import { eventText, type Fields, type Finding, type JournalEvent } from './event.ts';
import type { EffectState } from './lifecycle.ts';

function errorFields({ error }: Fields): Fields {
  const { name, message } = (error ?? {}) as Fields;
  return { error: message, "error's name": name };
}

/** Versions differ in which fields they write, so only those that both sides have are compared. */
function disagreement(inEvent: Fields, inFile: Fields, seq: number): string | undefined {
  const name = Object.keys(inEvent).find(
    (key) =>
      inEvent[key] !== undefined &&
      inFile[key] !== undefined &&
      !isDeepStrictEqual(inEvent[key], inFile[key]),
  );
  if (!name) return undefined;
  const show = (value: unknown): string =>
    excerpt(typeof value === 'string' ? value : JSON.stringify(value), 60);
  return `its ${name} is ${show(inFile[name])}, but event ${seq} says ${show(inEvent[name])}`;
}

function taskFault({ data, seq }: JournalEvent, task: Fields): string | undefined {
  const { effectId, invocationKey, taskId, stepId, kind } = data;
  if (task.kind === undefined && task.effectId === undefined) return 'it describes no task';
  return disagreement({ effectId, invocationKey, taskId, stepId, kind }, task, seq);
}

export interface ReferenceContext {
  runDir: string;
  /** `run:recover-process-error` may patch one of a result's two copies of its value. */
  recovered: boolean;
  /** Otherwise git may have left out `state/`, and the output with it. */
  keptState: boolean;
  effect?: EffectState;
}

function resultFault(
  { data, seq }: JournalEvent,
  result: Fields,
  { effect, recovered }: ReferenceContext,
): string | undefined {
  const { effectId, status } = data;
  if (result.status === undefined) return 'it has no status';
  const drifted =
    !recovered && 'result' in result && 'value' in result && !isDeepStrictEqual(result.result, result.value);
  return (
    disagreement(
      {
        effectId,
        status,
        invocationKey: effect?.invocationKey,
        taskId: effect?.taskId,
        ...errorFields(data),
      },
      { ...result, ...errorFields(result) },
      seq,
    ) ??
    (drifted
      ? 'its "value" and its "result" differ, though the platform writes one as a copy of the other'
      : undefined)
  );
}

function unreadable(file: string, { rule, message }: Omit<Finding, 'file'>, referrer: string): Finding {
  return { file, rule, message: `${message}, but ${referrer} refers to it` };
}

/** Follows one field of `referrer` to the file that it names. */
function follow(
  referrer: string,
  fields: Fields,
  field: string,
  look: (file: string) => Finding[],
): Finding[] {
  const ref = fields[field];
  if (typeof ref !== 'string') return [];
  const file = path.posix.normalize(ref.replaceAll('\\', '/'));
  return path.win32.isAbsolute(file) || file.startsWith('../')
    ? [{ file: referrer, rule: 'missing-file', message: `its ${field} ${excerpt(ref)} lies outside the run` }]
    : look(file);
}

/** A value of over 1 MB is kept in a file of its own, which is named after its hash. */
function blobFindings(runDir: string, referrer: string, file: string): Finding[] {
  const hash = /(?:^|\/)blobs\/.*-([0-9a-f]{64})\.json$/.exec(file)?.[1];
  // Git leaves every blobs/ folder out.
  if (!hash || !existsSync(path.join(runDir, path.dirname(file)))) return [];
  const blob = readValue(runDir, file);
  if (!blob.ok) return [unreadable(file, blob, referrer)];
  return sha256(eventText(blob.fields)) === hash
    ? []
    : [{ file, rule: 'checksum', message: 'the content does not match the hash in its name' }];
}

const EFFECT_FILES = new Map([
  ['EFFECT_REQUESTED', { field: 'taskDefRef', blobField: 'inputsRef', fault: taskFault }],
  ['EFFECT_RESOLVED', { field: 'resultRef', blobField: 'resultRef', fault: resultFault }],
]);

const VALUE_FILES = new Map([
  ['RUN_CREATED', 'inputsRef'],
  ['RUN_COMPLETED', 'outputRef'],
]);

function effectFileFindings(event: JournalEvent, context: ReferenceContext): Finding[] {
  const reference = EFFECT_FILES.get(event.type);
  if (!reference) return [];
  return follow(event.file, event.data, reference.field, (file) => {
    const document = readDocument(context.runDir, file);
    if (!document.ok) return [unreadable(file, document, event.file)];
    const message = reference.fault(event, document.fields, context);
    if (message) return [{ file, rule: 'contradiction', message }];
    return follow(file, document.fields, reference.blobField, (blob) =>
      blobFindings(context.runDir, file, blob),
    );
  });
}

function valueFileFindings(event: JournalEvent, { runDir, keptState }: ReferenceContext): Finding[] {
  const field = VALUE_FILES.get(event.type);
  if (!field) return [];
  return follow(event.file, event.data, field, (file) => {
    const value = readValue(runDir, file);
    if (value.ok || (value.rule === 'missing-file' && file.startsWith('state/') && !keptState)) return [];
    return [unreadable(file, value, event.file)];
  });
}

/** Holds an event against the files that it names, which no checksum covers. */
export function referenceFindings(event: JournalEvent, context: ReferenceContext): Finding[] {
  return [...effectFileFindings(event, context), ...valueFileFindings(event, context)];
}

/** The platform loads the process that run.json names. `event` is the latest that says which one that is. */
export function metadataFindings(event: JournalEvent, runDir: string): Finding[] {
  const [file, { runId, processId, entrypoint }] = ['run.json', event.data];
  if (runId === undefined && processId === undefined) return [];
  const document = readDocument(runDir, file);
  if (!document.ok) return [{ file, rule: document.rule, message: document.message }];
  const message = disagreement({ runId, processId, entrypoint }, document.fields, event.seq);
  return message ? [{ file, rule: 'contradiction', message }] : [];
}
