import { z } from 'zod';
import type { JsonSchema, Schemas } from '../../../drivers/agents/acp/quick-check.ts';
import { listParts, readDefinitions } from '../../../drivers/agents/acp/schema.ts';
import { transcriptSchema } from '../../../drivers/agents/mock/transcript-schema.ts';

const ANNOTATION = /^(x-.*|\$schema|title|description|default|format|discriminator)$/;
const PLAIN = /^(type|const|enum|minimum|maximum|minLength|pattern|minItems|required)$/;
const NESTED = /^(items|additionalProperties|propertyNames|allOf|anyOf|oneOf|not)$/;

function mapValues<T>(record: object, change: (value: unknown) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Drops the annotations, which are most of the text, and refuses a keyword that `quickCheck` would pass over. */
export function compact(schema: unknown): unknown {
  if (typeof schema !== 'object' || schema === null) return schema;
  if (Array.isArray(schema)) return schema.map(compact);
  const kept: Record<string, unknown> = {};
  for (const [keyword, value] of Object.entries(schema) as [string, unknown][]) {
    if (ANNOTATION.test(keyword) || (keyword.endsWith('Properties') && value === true)) continue;
    if (PLAIN.test(keyword)) kept[keyword] = value;
    else if (NESTED.test(keyword)) kept[keyword] = compact(value);
    else if (keyword === 'properties') kept[keyword] = mapValues(value as object, compact);
    else if (keyword === '$ref') kept[keyword] = String(value).replace('#/$defs/', '');
    else throw new Error(`quickCheck does not know the keyword "${keyword}".`);
  }
  // The protocol wraps each reference like this, only to give it a description.
  const { allOf, ...others } = kept as JsonSchema;
  return allOf?.length === 1 && Object.keys(others).length === 0 ? allOf[0] : kept;
}

/** JSON Schema has no refinements, so each must come with a `meta` that says the same, or something stricter. */
export function toJsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const [refinements, described] = [new Map<object, string>(), new Set<object>()];
  const converted = z.toJSONSchema(schema, {
    override({ zodSchema, path }) {
      for (const check of zodSchema._zod.def.checks ?? []) {
        if (check._zod.def.check === 'custom') refinements.set(check, path.join('.'));
        if (z.globalRegistry.get(zodSchema)) described.add(check);
      }
    },
  });
  for (const [check, at] of refinements)
    if (!described.has(check)) throw new Error(`The refinement at "${at}" has no meta.`);
  return converted;
}

/** The schemas of the protocol and of a transcript, as `quickCheck` takes them. */
export function compactSchemas(): Schemas {
  const definitions = readDefinitions();
  const { $defs, ...transcript } = toJsonSchema(transcriptSchema);
  const all = { ...definitions, ...listParts(definitions), ...$defs, transcript };
  return mapValues(all, (schema) => compact(schema) as JsonSchema);
}
