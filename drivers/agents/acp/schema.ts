// The SDK's root schema accepts nearly anything. Only the definition that belongs to a method rejects nonsense.
import { createRequire } from 'node:module';
import type { Ajv2020, ErrorObject } from 'ajv/dist/2020.js';

interface Schema {
  $defs: Record<
    string,
    { 'x-method'?: string; oneOf?: { properties?: Record<string, { const?: string }> }[] } | undefined
  >;
}

const require = createRequire(import.meta.url);
let loaded: { ajv: Ajv2020; schema: Schema } | undefined;

/** On first use, since most commands never see a frame. */
function load(): { ajv: Ajv2020; schema: Schema } {
  if (loaded) return loaded;
  const schema = require('@agentclientprotocol/sdk/schema/v1/schema.json') as Schema;
  const Ajv = (require('ajv/dist/2020.js') as { Ajv2020: typeof Ajv2020 }).Ajv2020;
  const ajv = new Ajv({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    meta: false,
    code: { optimize: false },
  });
  // The definitions alone, or the root would have all of them compiled.
  ajv.addSchema({ $defs: schema.$defs }, 'acp');
  return (loaded = { ajv, schema });
}

function faultAt(pointer: string, value: unknown): string | undefined {
  const validate = load().ajv.getSchema(`acp#/$defs/${pointer}`);
  if (!validate) throw new Error(`The ACP schema has no ${pointer}.`);
  if (validate(value)) return undefined;
  const depth = ({ instancePath }: ErrorObject): number => instancePath.split('/').length;
  const [deepest] = (validate.errors ?? []).toSorted((a, b) => depth(b) - depth(a));
  return `${deepest?.instancePath.slice(1).replaceAll('/', '.') ?? ''} ${deepest?.message ?? 'is invalid'}`.trim();
}

export function updateKinds(): string[] {
  return (load().schema.$defs.SessionUpdate?.oneOf ?? []).map(
    ({ properties }) => properties?.sessionUpdate?.const ?? '',
  );
}

/** By its own kind, which gives one clear reason in place of one for each kind that it is not. */
export function updateFault(update: unknown): string | undefined {
  const kind = (update as { sessionUpdate?: unknown } | null | undefined)?.sessionUpdate;
  const index = updateKinds().findIndex((known) => known === kind);
  return index < 0
    ? `${JSON.stringify(kind ?? null)} is no kind of session update`
    : faultAt(`SessionUpdate/oneOf/${index}`, update);
}

/** Undefined when it is valid, and for a method that the stable schema does not know, which is an extension. */
export function payloadFault(method: string, part: 'params' | 'result', value: unknown): string | undefined {
  if (method === 'session/update' && part === 'params') {
    const { sessionId, update } = (value ?? {}) as Record<string, unknown>;
    return typeof sessionId === 'string' ? updateFault(update) : 'sessionId must be string';
  }
  const name = Object.entries(load().schema.$defs).find(
    ([key, definition]) =>
      definition?.['x-method'] === method && key.endsWith('Response') === (part === 'result'),
  )?.[0];
  // An empty result is often sent as null.
  return name && faultAt(name, value ?? {});
}

export function definitionFault(
  name: 'ToolCallUpdate' | 'PermissionOption' | 'SessionModeState',
  value: unknown,
): string | undefined {
  return faultAt(name, value);
}
