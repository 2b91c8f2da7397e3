import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../../../core/text.ts';
import { readDocument } from './document.ts';
import { textField, type Fields, type Finding, type JournalEvent } from './event.ts';
import type { EffectState } from './lifecycle.ts';

function errorMessage({ error }: Fields): unknown {
  return typeof error === 'object' && error && 'message' in error ? error.message : undefined;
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
      { effectId, status, invocationKey: effect?.invocationKey, error: errorMessage(data) },
      { ...result, error: errorMessage(result) },
      seq,
    ) ??
    (drifted
      ? 'its "value" and its "result" differ, though the platform writes one as a copy of the other'
      : undefined)
  );
}

const REFERENCES = new Map([
  ['EFFECT_REQUESTED', { field: 'taskDefRef', fault: taskFault }],
  ['EFFECT_RESOLVED', { field: 'resultRef', fault: resultFault }],
]);

/** Holds an event against the task or result file that it names, which no checksum covers. */
export function referenceFindings(event: JournalEvent, context: ReferenceContext): Finding[] {
  const reference = REFERENCES.get(event.type);
  const ref = reference && textField(event, reference.field);
  if (!reference || ref === undefined) return [];
  const file = path.posix.normalize(ref.replaceAll('\\', '/'));
  if (path.win32.isAbsolute(file) || file.startsWith('../')) {
    return [
      {
        file: event.file,
        rule: 'missing-file',
        message: `its ${reference.field} ${excerpt(ref)} lies outside the run`,
      },
    ];
  }
  const document = readDocument(context.runDir, file);
  if (!document.ok)
    return [{ file, rule: document.rule, message: `${document.message}, but ${event.file} refers to it` }];
  const message = reference.fault(event, document.fields, context);
  return message ? [{ file, rule: 'contradiction', message }] : [];
}
