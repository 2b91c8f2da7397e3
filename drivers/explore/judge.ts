// Holds a run's record, and what the platform has replied, against the model.
import { isDeepStrictEqual } from 'node:util';
import { toProblem } from '../core/errors.ts';
import { count, list } from '../core/text.ts';
import type { Progress, TaskResult } from '../platforms/driver.ts';
import type { RecordedTask, RunRecord, Task } from '../platforms/record.ts';
import type { Invariant } from './case.ts';
import { requestKey, type Prediction } from './model.ts';

export interface Violation {
  invariant: Invariant;
  /** A clause that names no id, so that it is the same whenever the defect shows. */
  what: string;
  expected: string;
  seen: string;
  /** A command did not end. */
  hung?: boolean;
}

/** What the platform has told its caller. */
export interface Acknowledged {
  /** The inputs of each creation that it accepted. */
  inputs: unknown[];
  /** Every request that it has shown, in order. */
  requests: Task[];
  answers: { id: string; answer: TaskResult }[];
  ending?: Progress['status'];
}

const SHOWN = 240;

function show(value: unknown): string {
  const json = value === undefined ? 'nothing' : JSON.stringify(value);
  return json.length > SHOWN ? `${json.slice(0, SHOWN)}… (${json.length} characters)` : json;
}

/** Without what changes from one run or one program to the next. */
export function maskText(text: string): string {
  return text
    .replace(/(file:\/\/)?([A-Z]:)?[/\\][^\s'"]*pe2e-[^\s'"]*/g, '…')
    .replace(/[\w-]+…/g, '…')
    .replace(/(?=[a-z]*\d)[a-z\d]{12,}|\b([a-z]+\d{3})?\d+\b/gi, 'N');
}

/** The model's key for each request, by its id. */
export function keyRequests(requests: readonly Task[]): Map<string, string> {
  const [keys, times] = [new Map<string, string>(), new Map<string, number>()];
  for (const { id, title, prompt = title ?? '(no prompt)' } of requests) {
    if (keys.has(id)) continue;
    times.set(prompt, (times.get(prompt) ?? 0) + 1);
    keys.set(id, requestKey(prompt, times.get(prompt) ?? 1));
  }
  return keys;
}

type Check = (prediction: Prediction, told: Acknowledged, record: RunRecord) => Violation | undefined;

const checkJournal: Check = (_, __, { faults = [], endings = 0 }) => {
  const seen = list(faults, '\n', 4);
  if (endings > 1)
    return { invariant: 'ending', what: 'the run gets a second ending', expected: 'one ending', seen };
  if (!faults[0]) return undefined;
  const what = `the journal is invalid: ${maskText(faults[0].replace(/^\S+: /, ''))}`;
  return { invariant: 'journal', what, expected: 'a valid journal', seen };
};

function readResult({ kind, status, value, error }: RecordedTask): unknown {
  if (status !== 'resolved') return { status, error };
  return { status, value: kind === 'approval' ? (value as { approved?: unknown } | null)?.approved : value };
}

const checkDurable: Check = (_, { inputs, requests, answers }, record) => {
  const broken = (what: string, expected: unknown, seen: unknown): Violation => ({
    invariant: 'durable',
    what,
    expected: show(expected),
    seen: show(seen),
  });
  const changed =
    record.inputs === undefined ? undefined : inputs.find((one) => !isDeepStrictEqual(one, record.inputs));
  if (changed) return broken('the run has other inputs than it was created with', changed, record.inputs);
  if (!record.tasks) return undefined;
  const recorded = new Map(record.tasks.map((task) => [task.id, task]));
  const lost = requests.find(({ id }) => !recorded.has(id));
  if (lost) return broken('a request that the platform showed is not in its record', lost.prompt, undefined);
  for (const { id, answer } of answers) {
    const task = recorded.get(id);
    if (!task || task.status === 'requested') return broken('an accepted answer is lost', answer, undefined);
    // What a driver leaves out of the record is not compared.
    const expected =
      answer.status === 'ok'
        ? { status: 'resolved', value: task.value === undefined ? undefined : answer.value }
        : { status: 'error', error: task.error && answer.error.message };
    if (!isDeepStrictEqual(expected, readResult(task)))
      return broken('the record holds another answer than was accepted', expected, readResult(task));
  }
  return undefined;
};

const checkAsked: Check = ({ requests }, told, record) => {
  const keys = keyRequests([...told.requests, ...(record.tasks ?? [])]);
  const answered = told.answers.map(({ id }) => keys.get(id));
  const asked = [...keys.values()];
  const name = (key: string): string => key.replace(/#\d+$/, '');
  const broken = (what: string): Violation => ({
    invariant: 'asked',
    what,
    expected: `requests for ${list([...requests.keys()].map(name), ', ', 20) || 'nothing'}`,
    seen: `requests for ${list(asked.map(name), ', ', 20) || 'nothing'}`,
  });
  for (const key of asked) {
    const request = requests.get(key);
    if (!request)
      return broken(
        requests.has(name(key))
          ? 'a request is made once too often'
          : 'a request is made that the process never reaches',
      );
    if (request.after.some((earlier) => !answered.includes(earlier)))
      return broken('a request is made before the answer that it waits for');
  }
  const missing = [...requests].some(([key, { optional }]) => !optional && !asked.includes(key));
  return told.ending === 'completed' && missing
    ? broken('the run completes without one of its requests')
    : undefined;
};

const checkEnding: Check = ({ ending }, told, { state, failure, tasks = [] }) => {
  const wanted = ending.status === 'ok' ? 'completed' : 'failed';
  const broken = (what: string, seen: string): Violation => ({
    invariant: 'ending',
    what,
    expected:
      ending.status === 'ok'
        ? 'a completed run with no open request'
        : `a run that fails with ${show(ending.error.message)}`,
    seen,
  });
  if (!told.ending) return undefined;
  const why = failure ? `, with ${show(failure)}` : '';
  if (told.ending !== wanted)
    return broken(`the run ends as ${told.ending}, not as ${wanted}`, `a run that is ${state}${why}`);
  if (state !== wanted)
    return broken(
      `the platform says that the run has ${wanted}, but its record has no such ending`,
      `a run that is ${state}`,
    );
  if (ending.status === 'error')
    return failure === undefined || failure.includes(ending.error.message)
      ? undefined
      : broken('the run fails with another error than its own', show(failure));
  const open = tasks
    .filter(({ status }) => status === 'requested')
    .map(({ prompt, title }) => prompt ?? title ?? '');
  return open.length > 0
    ? broken(
        'the run completes with a request still open',
        `${count(open.length, 'open request')}: ${list(open)}`,
      )
    : undefined;
};

const checkOutput: Check = ({ ending }, told, record) => {
  if (!told.ending || ending.status !== 'ok') return undefined;
  const violation = { invariant: 'output', expected: show(ending.value) } as const;
  try {
    if (isDeepStrictEqual(record.output ?? null, ending.value ?? null)) return undefined;
    return { ...violation, what: 'the output is not what the answers give', seen: show(record.output) };
  } catch (error) {
    return { ...violation, what: 'the output cannot be read', seen: toProblem(error).message };
  }
};

/** The first broken invariant. Causes come before their effects. */
export function judgeRun(...given: Parameters<Check>): Violation | undefined {
  for (const check of [checkJournal, checkDurable, checkAsked, checkEnding, checkOutput]) {
    const violation = check(...given);
    if (violation) return violation;
  }
  return undefined;
}
