// A finding, the sentence that tells it, and when two failures have one cause.
import type { Construct } from '../platforms/program.ts';
import {
  classify,
  listSteps,
  type Case,
  type Crash,
  type Disturbance,
  type Rival,
  type Verb,
} from './case.ts';
import type { Violation } from './judge.ts';
import { predict } from './model.ts';
import { listConstructs, listTags, type Shape } from './shape.ts';

export interface Failure {
  case: Case;
  violation: Violation;
  script?: string;
}

export interface Finding extends Failure {
  /** How often the case broke an invariant, of how many runs. */
  showed: [times: number, runs: number];
  /** The search ended before its shrinking did. */
  isUnshrunk?: boolean;
  /** The cases that were put down to it. */
  cases: number;
  /** What `listCauses` gave for them. */
  causes: Set<string>;
  /** What the crashes and races among them showed. */
  symptoms: Set<string>;
  /** Programs that hold one of these are not run, since they would show it again. */
  shapes: Shape[];
}

export function toFinding(failure: Failure): Finding {
  return { ...failure, showed: [1, 1], cases: 0, causes: new Set(), symptoms: new Set(), shapes: [] };
}

const TEMP_SUFFIX = /\.(tmp|temp|part)\b[^/]*$/;

/** Two failures have one cause if they share one of these: the symptom, or the place of the disturbance. */
export function listCauses({ case: { disturbance }, violation: { invariant, what } }: Failure): string[] {
  const { verb, point, rival, crash } = disturbance ?? {};
  if (rival)
    return [what, verb === 'create' ? 'two creations' : `${invariant} ${[verb, rival].sort().join(' ')}`];
  if (!point) return [what];
  // Both leave the same unfinished file, whichever command stumbles over it later.
  const isUnfinished = (crash === 'kill' || crash === 'tear') && ['write', 'rename'].includes(point.action);
  const place = isUnfinished
    ? `unfinished ${point.file.replace(TEMP_SUFFIX, '')}`
    : `${invariant} ${point.action} ${point.file}`;
  return [what, place];
}

/** Whether a smaller finding accounts for a failure: the same symptom, from a case with nothing that this one lacks. */
export function explains(finding: Finding, failure: Failure): boolean {
  // A crash and a race both run a command twice.
  const tags = [...listTags(predict(failure.case).shape), ...(failure.case.disturbance ? ['repeat'] : [])];
  const isAlike = listTags(predict(finding.case).shape).every((tag) => tags.includes(tag));
  const isOfKind = classify(failure.case) !== 'programs' && classify(finding.case) === classify(failure.case);
  return (isAlike || isOfKind) && listCauses(failure).some((cause) => finding.causes.has(cause));
}

export function countRequests({ program }: Case): number {
  return listSteps(program).filter((step) => 'prompt' in step).length;
}

const CONSTRUCT_WORDS: Record<Construct, string> = {
  sequence: 'steps in sequence',
  parallel: 'parallel branches',
  'limited-parallel': 'parallel branches with a limit',
  'promise-all': 'Promise.all',
  map: 'a parallel map',
  loop: 'a loop',
  branch: 'a branch on an answer',
  catch: 'a catch of task errors',
  'catch-all': 'a plain try/catch',
  retry: 'a retry',
  approval: 'an approval',
  log: 'a log line',
  nothing: 'a step that returns nothing',
  throw: 'an error of its own',
  'other-task': 'two task definitions',
  error: 'a failed task',
  refusal: 'a refusal',
  'odd-value': 'an unusual value',
  unattended: 'the option for unattended runs',
  'any-order': 'answers out of order',
  batch: 'several answers between iterations',
  repeat: 'every iteration run twice',
  'named-run': 'a given id',
};
const COMMAND_WORDS: Record<Verb | Rival, string> = {
  create: 'a creation',
  iterate: 'an iteration',
  post: 'an answer',
  'other-answer': 'another answer to the same task',
  'next-answer': 'an answer to another task',
};
const CRASH_WORDS: Record<Crash, string> = {
  kill: 'is killed before it can',
  tear: 'is killed half-way as it tries to',
  full: 'meets a full disk as it tries to',
  fail: 'meets an I/O error as it tries to',
};

function describeDisturbance({ verb, crash, rival, point }: Disturbance): string {
  const command = COMMAND_WORDS[verb];
  if (rival === verb) return `two ${verb === 'create' ? 'creations of one id' : 'iterations'} run at once`;
  if (rival) return `${command} and ${COMMAND_WORDS[rival]} run at once`;
  if (!point || !crash) return `${command} is killed part-way`;
  const action = { mkdir: 'make the folder', rename: 'rename a file to' }[point.action] ?? point.action;
  return `${command} ${CRASH_WORDS[crash]} ${action} ${point.file}`;
}

/** The circumstances of a case, to begin a sentence. */
function describeCase(one: Case): string {
  const { shape } = predict(one);
  const values = listTags(shape).flatMap((tag) => (tag.startsWith('value-') ? [`"${tag.slice(6)}"`] : []));
  const words = listConstructs(shape).map((name) =>
    name === 'odd-value' ? `the unusual value ${[...new Set(values)].join(', ')}` : CONSTRUCT_WORDS[name],
  );
  if (one.disturbance) return `When ${describeDisturbance(one.disturbance)}`;
  return `With ${new Intl.ListFormat('en-GB').format(words) || 'one task'}`;
}

export function describeFailure({ case: one, violation }: Failure): string {
  return `${describeCase(one)}, ${violation.what}.`;
}
