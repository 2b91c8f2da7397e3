// The two stored formats: the sample, which a command writes, and the forms, which people fill in.
import path from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { innerPath } from '../../../../drivers/core/fields.ts';
import { sha256 } from '../../../../drivers/core/files.ts';
import { readDocument } from '../repo/documents.ts';
import { CANDIDATES, type Candidate } from './candidates.ts';

export const SAMPLE_FILE = 'sample.json';

/** Where the sample and its forms are. A given path starts from the working folder. */
export const findReviews = (dir: string, given?: string): string =>
  given ?? path.join(dir, 'testing', 'reviews');

const version = z.literal(1, 'only 1 is known');
const hash = z.string().regex(/^[0-9a-f]{64}$/, 'must be the 64 characters of a SHA-256');
const identity = {
  file: innerPath,
  title: z.string(),
  occurrence: z.int().min(1).default(1),
  case: z.string().optional(),
};
export type Identity = z.infer<z.ZodObject<typeof identity>>;

const drawnSchema = z.object({
  ...identity,
  line: z.int(),
  sourceHash: hash,
  form: z.string().regex(/^[\w-]+\.yaml$/, 'must be the name of a form'),
  candidates: z.array(
    z.object({ kind: z.enum(Object.keys(CANDIDATES) as Candidate['kind'][]), line: z.int() }),
  ),
});
export type Drawn = z.infer<typeof drawnSchema>;

const areaSchema = z.object({
  name: z.string(),
  globs: z.array(z.string()).optional(),
  population: z.int().min(0),
  tests: z.array(drawnSchema),
  neverRan: z.array(z.object({ file: z.string(), line: z.int(), title: z.string() })),
});

const sampleSchema = z
  .object({
    schemaVersion: version,
    seed: z.int(),
    perArea: z.int().min(1),
    reports: z.array(z.string()),
    areas: z.array(areaSchema).min(1),
    outsideAreas: z.int(),
    unmatched: z.array(
      z.object({ report: z.string(), file: z.string().optional(), title: z.string(), reason: z.string() }),
    ),
    unparsed: z.array(z.object({ file: z.string(), reason: z.string() })),
  })
  .superRefine(({ areas, perArea }, context) => {
    for (const [index, { tests, population }] of areas.entries()) {
      const [held, drawn] = [new Set(tests.map(identify)).size, Math.min(perArea, population)];
      const message = `holds ${held} of the ${drawn} tests that were drawn; draw the sample again`;
      if (held !== drawn || tests.length !== drawn)
        context.addIssue({ code: 'custom', path: ['areas', index, 'tests'], message });
    }
  });
export type Sample = z.infer<typeof sampleSchema>;

export const readSample = (folder: string): Sample | undefined =>
  readDocument('.', path.join(folder, SAMPLE_FILE), sampleSchema)?.value;

export const identify = (test: Identity): string =>
  JSON.stringify([test.file, test.title, test.occurrence, test.case]);

/** The same for a test in every sample, so that a new draw keeps its review. */
export function nameForm(test: Identity): string {
  const stem = test.file.replace(/(\.(test|spec))?\.\w+$/, '').replace(/[^a-z0-9]+/gi, '-');
  return `${stem.slice(0, 70).toLowerCase()}-${sha256(identify(test)).slice(0, 10)}.yaml`;
}

const QUESTIONS = {
  observes: 'What does the test observe? Name the output, state or call that it looks at.',
  rejects: 'What wrong behaviour would make it fail? Name one mistake in the product.',
  isolation: 'How is it kept apart from other tests and the machine, and what cleans up after it?',
  verdict: '"sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.',
  reviewer: 'Who reviewed it?',
  labelledBy: '"person", or "model" if a language model gave these answers.',
  notes: 'Anything else, such as what should change. This one may stay empty.',
};
type Question = keyof typeof QUESTIONS;

/** A list is an answer too, and a placeholder is none. */
const answer = z
  .union([z.string(), z.array(z.string()), z.null()], 'must be text; put it in quotes')
  .default(null)
  .transform((given) =>
    [given ?? '']
      .flat()
      .join('; ')
      .trim()
      .replace(/^(todo|tbd|[-.?…]+)$/i, ''),
  );
const choice = <const T extends string>(...values: T[]): z.ZodType<T | ''> =>
  answer
    .transform((given) => given.toLowerCase())
    .pipe(z.enum(['', ...values], `must be ${values.join(' or ')}`));

const formSchema = z.strictObject({
  schemaVersion: version,
  ...identity,
  line: z.int().optional(),
  sourceHash: hash,
  candidates: z.array(z.string()).nullish(),
  observes: answer,
  rejects: answer,
  isolation: answer,
  verdict: choice('sound', 'weak'),
  reviewer: answer,
  labelledBy: choice('person', 'model'),
  notes: answer,
});
export type Form = z.infer<typeof formSchema>;

export const readForm = (folder: string, name: string): Form | undefined =>
  readDocument('.', path.join(folder, name), formSchema)?.value;

const questions = Object.keys(QUESTIONS) as Question[];
export const isBlank = (form: Form): boolean => questions.every((question) => !form[question]);
export const listUnanswered = (form: Form): Question[] =>
  questions.filter((question) => question !== 'notes' && !form[question]);

export function renderForm({
  file,
  line,
  title,
  occurrence,
  case: ran,
  sourceHash,
  candidates,
}: Drawn): string {
  const render = (fields: object): string => stringify(fields, { lineWidth: 0, singleQuote: true });
  const hints = candidates.map(({ kind, line: at }) => `Line ${at}. ${CANDIDATES[kind]}`);
  return [
    '# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.\n' +
      render({
        schemaVersion: 1,
        file,
        line,
        title,
        occurrence: occurrence > 1 ? occurrence : undefined,
        case: ran,
        sourceHash,
      }),
    ...(hints.length > 0
      ? [
          `# Places to look at. They are guesses from the syntax, not confirmed defects.\n${render({ candidates: hints })}`,
        ]
      : []),
    '# Put an answer in quotes if it holds ": " or " #", or begins with a sign.\n',
    ...Object.entries(QUESTIONS).map(([field, question]) => `# ${question}\n${field}:\n`),
  ].join('\n');
}
