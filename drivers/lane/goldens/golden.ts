// The stored form of a golden.
import { stringify } from 'yaml';
import { z } from 'zod';
import { RUN_STATES } from '../../platforms/record.ts';
import type { GoldenSettings } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { readTextIfPresent } from '../../core/json.ts';
import { describeIssues } from '../../core/text.ts';
import { parseYaml } from '../../core/yaml.ts';
import { mapSorted, NUMBERED, numbering } from './normalise.ts';

export const HOW_TO_UPDATE = 'platform-e2e run -- --update-snapshots';

const event = z.strictObject({ type: z.string(), data: z.record(z.string(), z.unknown()).default({}) });

export const goldenSchema = z.strictObject({
  schemaVersion: z.literal(1, 'must be 1; a later format needs a later platform-e2e'),
  state: z.enum(RUN_STATES),
  journal: z.array(event),
  /** What the agent was asked, did and said, turn by turn. */
  agent: z.array(z.array(event)),
  output: z.unknown().default(null),
});
export type Golden = z.output<typeof goldenSchema>;

export type Ignored = Pick<GoldenSettings, 'ignoreEvents' | 'ignoreFields'>;

function withoutIgnored(
  events: Golden['journal'],
  { ignoreEvents, ignoreFields }: Ignored,
): Golden['journal'] {
  const prune = (value: unknown, names: string[]): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const entries = Object.entries(value).flatMap(([key, item]: [string, unknown]) => {
      const own = names.map((name) => name + key);
      const inner = own.map((name) => `${name}.`);
      return own.some((name) => ignoreFields.includes(name)) ? [] : [[key, prune(item, inner)] as const];
    });
    return Object.fromEntries(entries);
  };
  return events
    .filter(({ type }) => !ignoreEvents.includes(type))
    .map(({ type, data }) => ({ type, data: prune(data, ['', `${type}.`]) as typeof data }));
}

/** One text for all that means the same. Ids are numbered again, since one may have been in what is ignored. */
export function render(golden: Golden, ignored: Ignored = { ignoreEvents: [], ignoreFields: [] }): string {
  const numbered = numbering();
  const ordered = (value: unknown): unknown =>
    mapSorted(value, (leaf) => (typeof leaf === 'string' ? leaf.replace(NUMBERED, numbered) : leaf));
  const events = (all: Golden['journal']): object[] =>
    withoutIgnored(all, ignored).map(({ type, data }) => ({ type, data: ordered(data) }));
  const { schemaVersion, state, journal, agent, output } = golden;
  return stringify(
    { schemaVersion, state, journal: events(journal), agent: agent.map(events), output: ordered(output) },
    { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false },
  );
}

/** The ignored events and fields without which the two would differ. */
export function listHidden(one: Golden, other: Golden, { ignoreEvents, ignoreFields }: Ignored): string[] {
  return [...ignoreEvents, ...ignoreFields].filter((name) => {
    const keep = (names: string[]): string[] => names.filter((ignored) => ignored !== name);
    const others = { ignoreEvents: keep(ignoreEvents), ignoreFields: keep(ignoreFields) };
    return render(one, others) !== render(other, others);
  });
}

export function parseGolden(file: string, text: string): Golden {
  const refuse = (why: string): UsageError =>
    new UsageError(`${file}: ${why}.`, `Restore it, or capture it again: ${HOW_TO_UPDATE}`);
  const yaml = parseYaml(text.replace(/\r\n?/g, '\n'));
  if (!yaml.ok) throw refuse(`${yaml.why} (line ${yaml.line})`);
  const data = yaml.value;
  if (data === null) throw refuse('empty');
  const parsed = goldenSchema.safeParse(data);
  if (!parsed.success) throw refuse(describeIssues(parsed.error));
  return parsed.data;
}

export async function readGolden(file: string): Promise<Golden | undefined> {
  const text = await readTextIfPresent(file);
  return text === undefined ? undefined : parseGolden(file, text);
}
