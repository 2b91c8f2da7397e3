// The source of schemas/known-defects.schema.json.
import { z } from 'zod';

/** In an entry's `failure`, it stands for any text. */
export const WILDCARD = '<any>';
const LEAST_WORDS = 3;

const words = z
  .string({ error: ({ input }) => (input === undefined ? 'is missing' : undefined) })
  .trim()
  .min(1, 'must not be empty');
const some = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item).min(1, 'must not be empty');

function isNarrow(failure: string): boolean {
  const own = failure.replaceAll(WILDCARD, ' ').match(/\p{L}+/gu) ?? [];
  return !failure.includes(WILDCARD) || own.length >= LEAST_WORDS;
}

export const knownDefectSchema = z.strictObject({
  test: words.describe('The whole title of the test.'),
  check: words.optional().describe('The id of the check. A failure outside any check has none.'),
  failure: words
    .refine(isNarrow, `would match almost any failure; keep ${LEAST_WORDS} words or more beside ${WILDCARD}`)
    .describe("The failure's sentence, with placeholders for what changes from run to run."),
  reason: words.describe('Why it is not fixed yet, or a link to its issue.'),
  owner: words.describe('The person or team to ask.'),
  expires: words
    .pipe(
      z.iso.date({
        error: ({ input }) => `${JSON.stringify(input)} is ambiguous or no date; write it as 2026-03-01`,
      }),
    )
    .describe('The last day on which it holds, in UTC, as YYYY-MM-DD.'),
  lanes: some(words).optional().describe('The lanes in which it shows. The default is all.'),
  os: some(z.enum(['linux', 'darwin', 'win32']))
    .optional()
    .describe('The systems on which it shows. The default is all.'),
  harnesses: some(words).optional().describe('The real harnesses with which it shows.'),
  intermittent: z.boolean().optional().describe('It does not show in every run, so a pass does not end it.'),
});

export const knownDefectsSchema = z
  .strictObject({
    $schema: z.string().optional(),
    schemaVersion: z.literal(1, 'must be 1, the only version that this platform-e2e reads'),
    defects: z.array(knownDefectSchema),
  })
  .meta({
    title: 'platform-e2e known defects',
    description: 'Failures of the platform that are on record, and so do not fail a run.',
  });

/** One kind of failure, of one check, in one test. */
export type KnownDefect = z.output<typeof knownDefectSchema>;
