// Says whether a value fits a JSON Schema, without compiling it. Loading ajv or zod takes longer than starting Node,
// and so does the code that ajv generates beforehand. They are loaded only to explain why a value does not fit.

/** The keywords that the protocol and the transcripts use. The build fails on any other. */
export interface JsonSchema {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  minLength?: number;
  pattern?: string;
  minItems?: number;
  items?: JsonSchema;
  required?: string[];
  properties?: Record<string, JsonSchema | undefined>;
  additionalProperties?: JsonSchema | boolean;
  propertyNames?: JsonSchema;
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  not?: JsonSchema;
}

/** Each `$ref` is the key of one of these. */
export type Schemas = Record<string, JsonSchema | undefined>;

function hasType(value: unknown, type: string | string[]): boolean {
  if (Array.isArray(type)) return type.some((one) => hasType(value, one));
  if (type === 'integer') return Number.isInteger(value);
  if (typeof value === 'number') return type === 'number' && Number.isFinite(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

export function quickCheck(schemas: Schemas, name: string, root: unknown): boolean {
  function fitsOwnKind(schema: JsonSchema, value: unknown): boolean {
    const { minimum = -Infinity, maximum = Infinity, minLength = 0, pattern, minItems = 0, items } = schema;
    if (typeof value === 'number') return value >= minimum && value <= maximum;
    if (typeof value === 'string')
      return value.length >= minLength && (!pattern || RegExp(pattern).test(value));
    if (Array.isArray(value)) return value.length >= minItems && value.every((item) => fits(items, item));
    if (typeof value !== 'object' || value === null) return true;
    const { required = [], properties = {}, additionalProperties, propertyNames } = schema;
    const fields = value as Record<string, unknown>;
    for (const key in fields) {
      const known = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
      // JSON leaves out a field that is undefined.
      if (fields[key] !== undefined && !(fits(propertyNames, key) && fits(known, fields[key]))) return false;
    }
    return required.every((key) => fields[key] !== undefined);
  }

  function fits(schema: JsonSchema | boolean | undefined, value: unknown): boolean {
    if (typeof schema !== 'object') return schema ?? true;
    const { $ref, type, allOf, anyOf, oneOf, not } = schema;
    const accepts = (part: JsonSchema): boolean => fits(part, value);
    return (
      (!type || hasType(value, type)) &&
      (schema.const === undefined || schema.const === value) &&
      (!schema.enum || schema.enum.includes(value)) &&
      fitsOwnKind(schema, value) &&
      (!$ref || fits(schemas[$ref] ?? false, value)) &&
      (!allOf || allOf.every(accepts)) &&
      (!anyOf || anyOf.some(accepts)) &&
      (!oneOf || oneOf.filter(accepts).length === 1) &&
      (!not || !accepts(not))
    );
  }

  return fits({ $ref: name }, root);
}
