// Makes programs from a seed. Each uses only a few constructs, so that one common defect does not spoil them all.
import fc from 'fast-check';
import { sha256 } from '../core/files.ts';
import { GROUP_TYPES, PLAIN_TYPES, type Construct, type Step } from '../platforms/program.ts';
import { ODD_NAMES } from './answers.ts';
import { ARITY, listSteps, normalise, type Case } from './case.ts';
import { predict } from './model.ts';
import { listConstructs } from './shape.ts';

export const ONE_TASK: Step = { type: 'task', prompt: 't1' };

/** What a construct needs beside it to have any effect. */
const COMPANIONS: Partial<Record<Construct, Construct[]>> = {
  refusal: ['approval'],
  unattended: ['approval'],
  catch: ['error'],
  'catch-all': ['error'],
  retry: ['error'],
  'any-order': ['parallel'],
  batch: ['parallel'],
};
const AT_ONCE: readonly Construct[] = ['parallel', 'limited-parallel', 'promise-all', 'map'];
const TRIES = 40;

/** A number from 0 to 1 that depends only on its arguments. */
export function draw(...parts: (string | number)[]): number {
  return Number.parseInt(sha256(parts.join('/')).slice(0, 8), 16) / 2 ** 32;
}

function arbitraryCase(theme: readonly Construct[], hasSequence: boolean): fc.Arbitrary<Case> {
  const has = (name: Construct): boolean => theme.includes(name);
  const maybe = (name: Construct): fc.Arbitrary<boolean> => (has(name) ? fc.boolean() : fc.constant(false));
  const answers = (...names: string[]): fc.Arbitrary<string[]> =>
    fc.array(fc.oneof(fc.constant('plain'), fc.constantFrom(...(names.length ? names : ['plain']))), {
      minLength: 2,
      maxLength: 2,
    });
  const request = (type: 'task' | 'approval', ...names: string[]): fc.Arbitrary<Step> =>
    fc.record({
      type: fc.constant(type),
      prompt: fc.constant(''),
      other: maybe('other-task'),
      answers: answers(...names),
    });
  const leaf = fc.oneof(
    request('task', ...(has('error') ? ['error'] : [])),
    ...(has('odd-value') ? [request('task', ...ODD_NAMES)] : []),
    ...(has('approval') ? [request('approval', ...(has('refusal') ? ['refusal'] : []))] : []),
    ...PLAIN_TYPES.filter(has).map((type) => fc.constant({ type })),
  );
  const types = GROUP_TYPES.filter((type) => has(type) || (type === 'sequence' && hasSequence));
  const step = (depth: number): fc.Arbitrary<Step> => {
    if (depth === 0 || types.length === 0) return leaf;
    const inner = step(depth - 1);
    const groups = types.map((type) =>
      fc.record({
        type: fc.constant(type),
        steps: fc.array(inner, { minLength: ARITY[type] ?? 2, maxLength: ARITY[type] ?? 3 }),
      }),
    );
    return fc.oneof(leaf, fc.oneof(...groups));
  };
  return fc.record({
    program: step(3),
    unattended: fc.constant(has('unattended')),
    order: has('any-order') ? fc.array(fc.nat(2), { minLength: 4, maxLength: 4 }) : fc.constant([]),
    batch: fc.constant(has('batch')),
    repeat: fc.constant(has('repeat')),
  });
}

/** Each construct alone at first, in a seeded order. Then two to four of them, often with branches that run at once. */
function chooseTheme(seed: number, index: number, constructs: readonly Construct[]): Construct[] {
  const shuffle = (names: readonly Construct[], round: number): Construct[] =>
    names.toSorted((a, b) => draw(seed, round, a) - draw(seed, round, b));
  const usable = constructs.filter((name): boolean => name !== 'named-run');
  const parallel = draw(seed, index, 'at once') < 0.5 ? usable.filter((name) => AT_ONCE.includes(name)) : [];
  const chosen =
    index < usable.length
      ? shuffle(usable, -1).slice(index, index + 1)
      : [...shuffle(parallel, index).slice(0, 1), ...shuffle(usable, index).slice(0, 2 + (index % 2))];
  return chosen
    .flatMap((name) => [name, ...(COMPANIONS[name] ?? [])])
    .filter((name) => usable.includes(name));
}

/** The case with this index. A step costs a start of the platform's CLI, so programs start small and grow slowly. */
export function generateCase(seed: number, index: number, constructs: readonly Construct[]): Case {
  const theme = chooseTheme(seed, index, constructs);
  const limit = Math.min(4 + Math.floor(index / 60), 8);
  const sampled = fc.sample(fc.noBias(arbitraryCase(theme, constructs.includes('sequence'))), {
    seed: Math.floor(draw(seed, index) * 2 ** 31),
    numRuns: TRIES * (1 + theme.length),
  });
  let best = { one: normalise({ program: ONE_TASK }), score: -1 };
  for (const one of sampled.map(normalise)) {
    if (listSteps(one.program).length > 3 * limit) continue;
    const { requests, shape, ambiguous } = predict(one);
    if (ambiguous || requests.size > limit) continue;
    const used = listConstructs(shape);
    // Branches of one step each cannot interleave.
    const interleaves = listSteps(one.program).some(
      (step) =>
        'steps' in step &&
        AT_ONCE.includes(step.type) &&
        step.steps.slice(0, 1).some((inner) => 'steps' in inner),
    );
    const score =
      theme.filter((name) => used.includes(name)).length +
      (interleaves && draw(seed, index, 'nest') < 0.7 ? 0.5 : 0);
    if (score > best.score) best = { one, score };
  }
  return best.one;
}
