// The smaller forms of a case.
import type { Construct, Group, Step } from '../platforms/program.ts';
import { ARITY, listSteps, normalise, type Case } from './case.ts';
import { ONE_TASK } from './generate.ts';
import { predict } from './model.ts';
import { listConstructs, listTags } from './shape.ts';

/** The step as it runs for the second time. */
function advance(step: Step): Step {
  if ('steps' in step) return { ...step, steps: step.steps.map(advance) };
  return 'prompt' in step ? { ...step, answers: step.answers?.slice(1) } : step;
}

function listPlainerGroups({ type, steps }: Group): Step[] {
  const twice = [...steps, ...steps.map(advance)];
  const plainer: Partial<Record<Group['type'], Group[]>> = {
    'limited-parallel': [{ type: 'parallel', steps }],
    'promise-all': [{ type: 'parallel', steps }],
    parallel: [{ type: 'sequence', steps }],
    map: [{ type: 'parallel', steps: twice }],
    loop: [{ type: 'sequence', steps: twice }],
    branch: [1, 2].map((unused) => ({ type: 'sequence', steps: steps.toSpliced(unused, 1) })),
    'catch-all': [{ type: 'catch', steps }],
    retry: [
      { type: 'catch', steps },
      { type: 'sequence', steps: [{ type: 'catch', steps }, ...steps.map(advance)] },
    ],
  };
  return plainer[type] ?? [];
}

function listSmallerSteps(step: Step): Step[] {
  if ('prompt' in step) {
    const { answers = [] } = step;
    return [
      ONE_TASK,
      { ...step, other: false },
      { ...step, answers: answers.slice(1) },
      ...answers.map((_, index) => ({ ...step, answers: answers.with(index, 'plain') })),
    ];
  }
  if (!('steps' in step)) return [ONE_TASK];
  const { steps } = step;
  const canLose = !ARITY[step.type] && steps.length > 2;
  return [
    ONE_TASK,
    ...steps.flatMap(listSteps),
    ...listPlainerGroups(step),
    ...(canLose ? steps.map((_, index) => ({ ...step, steps: steps.toSpliced(index, 1) })) : []),
    ...steps.flatMap((inner, index) =>
      listSmallerSteps(inner).map((smaller) => ({ ...step, steps: steps.with(index, smaller) })),
    ),
  ];
}

/** What runs counts most, and the length of the source breaks ties. */
export function measureCase(one: Case): number {
  const tags = listTags(predict(one).shape);
  const unusual = tags.filter((tag) => !['run', 'request', 'sequence'].includes(tag));
  return 1000 * (tags.length + unusual.length) + JSON.stringify(normalise(one)).length / 10;
}

/** Every case that is one edit smaller, the smallest first. None has a disturbance. */
export function listSmallerCases(one: Case, constructs: readonly Construct[]): Case[] {
  const edited = [
    ...listSmallerSteps(one.program).map((program) => ({ ...one, program })),
    ...(['unattended', 'order', 'batch', 'repeat'] as const).map((flag) => ({ ...one, [flag]: undefined })),
  ].map(normalise);
  const size = measureCase(one);
  return [...new Map(edited.map((smaller) => [JSON.stringify(smaller), smaller])).values()]
    .filter((smaller) => {
      const { ambiguous, shape } = predict(smaller);
      return !ambiguous && listConstructs(shape).every((name) => constructs.includes(name));
    })
    .map((smaller) => ({ smaller, size: measureCase(smaller) }))
    .filter((candidate) => candidate.size < size)
    .sort((a, b) => a.size - b.size)
    .map(({ smaller }) => smaller);
}
