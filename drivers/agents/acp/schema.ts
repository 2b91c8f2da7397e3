// The SDK's root schema accepts nearly anything. Only the definition that belongs to a method rejects nonsense.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Ajv2020, ErrorObject } from 'ajv/dist/2020.js';
import type { Frame } from './frame.ts';
import { quickCheck, type JsonSchema, type Schemas } from './quick-check.ts';

type Definitions = Record<string, JsonSchema & { 'x-method'?: string }>;

const load = (id: string): unknown => createRequire(import.meta.url)(id);

export function readDefinitions(): Definitions {
  return (load('@agentclientprotocol/sdk/schema/v1/schema.json') as { $defs: Definitions }).$defs;
}

/** The schemas for each method and each kind of update, by names such as "session/new result" and "update plan". */
export function listParts(definitions: Definitions): Record<string, JsonSchema> {
  const parts: Record<string, JsonSchema> = {};
  for (const [key, { 'x-method': method }] of Object.entries(definitions))
    if (method)
      parts[`${method} ${key.endsWith('Response') ? 'result' : 'params'}`] = { $ref: `#/$defs/${key}` };
  for (const kind of definitions.SessionUpdate?.oneOf ?? [])
    parts[`update ${String(kind.properties?.sessionUpdate?.const)}`] = kind;
  return parts;
}

let compacted: Schemas | undefined;
let slow: { ajv: Ajv2020; schemas: Schemas } | undefined;

/** What scripts/dev/setup/compact-schemas.ts made. The source tree has none, so there everything goes the slow way. */
function readCompacted(): Schemas {
  try {
    // The path also holds in ../mock, where the build puts copies of this code.
    return JSON.parse(readFileSync(new URL('../acp/schemas.json', import.meta.url), 'utf8')) as Schemas;
  } catch {
    return {};
  }
}

/** False says only that the value needs a closer look. */
export function isSurelyValid(name: string, value: unknown): boolean {
  return quickCheck((compacted ??= readCompacted()), name, value);
}

function loadAjv(): NonNullable<typeof slow> {
  const Ajv = (load('ajv/dist/2020.js') as { Ajv2020: typeof Ajv2020 }).Ajv2020;
  const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, meta: false });
  const schemas = { ...readDefinitions(), ...listParts(readDefinitions()) };
  // As definitions, so that each is compiled only when it is used.
  ajv.addSchema({ $defs: schemas }, 'acp');
  return { ajv, schemas };
}

/** Returns `ifUnknown` when the protocol has no schema of that name. */
function findFault(name: string, value: unknown, ifUnknown?: string): string | undefined {
  if (isSurelyValid(name, value)) return undefined;
  const { ajv, schemas } = (slow ??= loadAjv());
  if (!schemas[name]) return ifUnknown;
  if (ajv.validate(`acp#/$defs/${encodeURIComponent(name.replaceAll('/', '~1'))}`, value)) return undefined;
  const depth = ({ instancePath }: ErrorObject): number => instancePath.split('/').length;
  const [deepest] = (ajv.errors ?? []).toSorted((a, b) => depth(b) - depth(a));
  return `${deepest?.instancePath.slice(1).replaceAll('/', '.') ?? ''} ${deepest?.message ?? 'is invalid'}`.trim();
}

/** The objects of the protocol that a transcript may hold. */
export type ProtocolObject = 'SessionUpdate' | 'ToolCallUpdate' | 'PermissionOption' | 'SessionModeState';

/** An update is judged by its own kind, which gives one clear reason in place of one for each kind that it is not. */
export function objectFault(name: ProtocolObject, value: unknown): string | undefined {
  if (name !== 'SessionUpdate') return findFault(name, value);
  const { sessionUpdate: kind = null } = Object(value) as Record<string, unknown>;
  const unknown = `${JSON.stringify(kind)} is no kind of session update`;
  return typeof kind === 'string' ? findFault(`update ${kind}`, value, unknown) : unknown;
}

/** Undefined when it is valid, and for a method that the stable schema does not know, which is an extension. */
function payloadFault(method: string, part: 'params' | 'result', value: unknown): string | undefined {
  // An empty result is often sent as null.
  if (method !== 'session/update' || part === 'result') return findFault(`${method} ${part}`, value ?? {});
  const { sessionId, update } = Object(value) as Record<string, unknown>;
  return typeof sessionId === 'string' ? objectFault('SessionUpdate', update) : 'sessionId must be string';
}

/** How a frame breaks the protocol, to complete "it sent ...". `method` is the one that it calls or answers. */
export function frameFault(frame: Frame, method?: string): string | undefined {
  if (frame.error) return undefined;
  if (method === undefined)
    return `an answer to the request ${JSON.stringify(frame.id)}, which was never made`;
  const part = frame.method ? 'params' : 'result';
  const fault = payloadFault(method, part, frame[part]);
  return fault && `an invalid ${method}${frame.method ? '' : ' result'}: ${fault}`;
}
