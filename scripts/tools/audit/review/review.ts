// `audit review`: holds the forms of a sample against the tests as they are today.
import path from 'node:path';
import { UsageError } from '../../../../drivers/core/errors.ts';
import { count } from '../../../../drivers/core/text.ts';
import { findRoot, readSettings, type Repo } from '../repo/repo.ts';
import { sourceReader, type TestSource } from './source.ts';
import {
  findReviews,
  identify,
  isBlank,
  listUnanswered,
  readForm,
  readSample,
  SAMPLE_FILE,
  type Drawn,
  type Form,
  type Identity,
} from './stored.ts';

export interface ReviewFlags {
  reviews?: string;
  /** Allows no outstanding, stale or weak test, whatever the policy's limits are. */
  strict?: boolean;
  json?: boolean;
}

type Policy = NonNullable<Repo['settings']['reviewPolicy']>;

interface Judgement {
  status: 'reviewed' | 'outstanding' | 'stale';
  /** Why it is not reviewed, and what to do. */
  reason?: string;
  verdict?: Form['verdict'];
  labelledBy?: Form['labelledBy'];
}

export interface CheckedTest extends Identity, Judgement {
  line: number;
  form: string;
  /** Of the test as it is today. */
  sourceHash?: string;
}

interface Counts {
  population: number;
  sampled: number;
  reviewed: number;
  outstanding: number;
  stale: number;
  /** Of the reviewed. */
  weak: number;
  modelLabelled: number;
  neverRan: number;
}

export interface Review {
  verdict: 'passed' | 'failed';
  seed: number;
  /** Without one, nothing fails. */
  policy?: Policy;
  areas: (Counts & { name: string; tests: CheckedTest[] })[];
  /** The cases of the population, and those with a current review. One that is in two areas counts in both. */
  totals: Pick<Counts, 'population' | 'sampled' | 'reviewed' | 'modelLabelled'>;
  breaches: string[];
}

const LIMITS = { outstanding: 'maxOutstanding', stale: 'maxStale', weak: 'maxWeak' } as const;

function judge(form: Form | undefined, today: TestSource | string, policy?: Policy): Judgement {
  const answered = form !== undefined && !isBlank(form);
  if (typeof today === 'string')
    return {
      status: answered ? 'stale' : 'outstanding',
      reason: `${today}. Draw the sample again with the same seed`,
    };
  if (!form)
    return { status: 'outstanding', reason: 'its form is missing. Draw the sample again with the same seed' };
  if (!answered) return { status: 'outstanding' };
  if (form.sourceHash !== today.sourceHash) {
    const reason = `its source has changed. Read it again, correct the answers, and set sourceHash to ${today.sourceHash}`;
    return { status: 'stale', reason };
  }
  const unanswered = listUnanswered(form);
  if (unanswered.length > 0)
    return { status: 'outstanding', reason: `its form has no answer for ${unanswered.join(', ')}` };
  if (form.labelledBy === 'model' && policy?.acceptModelLabels === false)
    return {
      status: 'outstanding',
      reason: 'its review is model-labelled, and the policy asks for a person',
    };
  return { status: 'reviewed', verdict: form.verdict, labelledBy: form.labelledBy };
}

export async function checkReviews(dir: string, flags: ReviewFlags = {}): Promise<Review> {
  const root = await findRoot(dir);
  const { reviewPolicy } = readSettings(root);
  const policy = flags.strict
    ? { ...reviewPolicy, maxOutstanding: 0, maxStale: 0, maxWeak: 0 }
    : reviewPolicy;
  const folder = findReviews(dir, flags.reviews);
  const sample = readSample(folder);
  if (!sample)
    throw new UsageError(
      `There is no sample: ${path.join(folder, SAMPLE_FILE)} does not exist.`,
      'Draw one with "platform-e2e audit sample --seed 1", or name its folder with --reviews.',
    );

  const findSource = sourceReader(root);
  const check = (test: Drawn): CheckedTest => {
    const { file, title, occurrence } = test;
    const [form, today, formPath] = [
      readForm(folder, test.form),
      findSource(test),
      path.join(folder, test.form),
    ];
    if (form && identify(form) !== identify(test))
      throw new UsageError(
        `${formPath} names another test than the one that it was written for, which is "${test.case ?? title}" in ${file}.`,
        `A review holds for one case. Restore its file, title, occurrence and case from ${SAMPLE_FILE}.`,
      );
    const now =
      typeof today === 'string'
        ? { line: test.line }
        : { line: today.declaration.line, sourceHash: today.sourceHash };
    return {
      file,
      title,
      occurrence,
      case: test.case,
      form: formPath,
      ...now,
      ...judge(form, today, policy),
    };
  };
  const areas = sample.areas.map(({ name, population, neverRan, tests: drawn }) => {
    const tests = drawn.map(check);
    const tally = (field: keyof Judgement, value: string): number =>
      tests.filter((test) => test[field] === value).length;
    return {
      name,
      population,
      sampled: tests.length,
      reviewed: tally('status', 'reviewed'),
      outstanding: tally('status', 'outstanding'),
      stale: tally('status', 'stale'),
      weak: tally('verdict', 'weak'),
      modelLabelled: tally('labelledBy', 'model'),
      neverRan: neverRan.length,
      tests,
    };
  });
  const breaches = areas.flatMap((area) =>
    (['outstanding', 'stale', 'weak'] as const).flatMap((kind) => {
      const limit = policy?.[LIMITS[kind]] ?? Infinity;
      const found = count(area[kind], `${kind} ${kind === 'weak' ? 'test' : 'review'}`);
      return area[kind] > limit
        ? `The area "${area.name}" has ${found}, and the policy allows ${limit}.`
        : [];
    }),
  );
  const sum = (field: keyof Counts): number => areas.reduce((total, area) => total + area[field], 0);
  const totals = {
    population: sum('population') + sample.outsideAreas,
    sampled: sum('sampled'),
    reviewed: sum('reviewed'),
    modelLabelled: sum('modelLabelled'),
  };
  return {
    verdict: breaches.length > 0 ? 'failed' : 'passed',
    seed: sample.seed,
    policy,
    areas,
    totals,
    breaches,
  };
}
