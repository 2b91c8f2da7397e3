// The audit names a line for everything, so it reads JSON and YAML with parsers that keep positions.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { isNode } from 'yaml';
import type { z } from 'zod';
import { hasCode, errorMessage, UsageError } from '../../../../drivers/core/errors.ts';
import { decodeText } from '../../../../drivers/core/json.ts';
import { isTooDeep, TOO_DEEP } from '../../../../drivers/core/nesting.ts';
import { describeIssues } from '../../../../drivers/core/text.ts';
import { parseYaml } from '../../../../drivers/core/yaml.ts';

export interface Position {
  /** Relative to the audited folder, with forward slashes. */
  file: string;
  line: number;
}

type Key = string | number;

export interface Document<T> {
  value: T;
  /** Where a field is, or else its nearest parent. */
  at: (...keys: Key[]) => Position;
}

export const where = ({ file, line }: Position): string => `${file}:${line}`;

export function readText(root: string, file: string): string | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path.resolve(root, file));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP')) return undefined;
    throw new UsageError(`${file} cannot be read: ${errorMessage(error)}.`);
  }
  return decodeText(bytes);
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

function malformed(file: string, text: string, offset: number, why: string): UsageError {
  const column = offset - text.slice(0, offset).lastIndexOf('\n');
  return new UsageError(`${file}:${lineAt(text, offset)}:${column}: ${why}.`);
}

function checked<T>(
  file: string,
  text: string,
  result: z.ZodSafeParseResult<T>,
  findOffset: (keys: Key[]) => number | undefined,
): Document<T> {
  const at = (...keys: Key[]): Position => {
    const offset = findOffset(keys);
    if (offset === undefined && keys.length > 0) return at(...keys.slice(0, -1));
    return { file, line: lineAt(text, offset ?? 0) };
  };
  if (result.success) return { value: result.data, at };
  const [issue] = result.error.issues;
  const keys = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys : [])];
  throw new UsageError(`${where(at(...(keys as Key[])))}: ${describeIssues(result.error)}.`);
}

/** Throws with the position of the first error. `loose` allows comments and trailing commas. */
export function jsonTree(file: string, text: string, loose = false): Node {
  if (isTooDeep(text)) throw new UsageError(`${file}: ${TOO_DEEP}.`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: !loose, allowTrailingComma: loose });
  const [first] = errors;
  if (first || !tree) {
    const why = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&') : 'empty';
    throw malformed(file, text, first?.offset ?? 0, `not valid JSON: ${why.toLowerCase()}`);
  }
  return tree;
}

export function jsonDocument<T>(file: string, text: string, schema: z.ZodType<T>): Document<T> {
  const tree = jsonTree(file, text);
  const result = schema.safeParse(JSON.parse(text));
  return checked(file, text, result, (keys) => findNodeAtLocation(tree, keys)?.offset);
}

function yamlDocument<T>(file: string, text: string, schema: z.ZodType<T>): Document<T> {
  const parsed = parseYaml(text, { merge: true });
  if (!parsed.ok) throw new UsageError(`${file}:${parsed.line}:${parsed.column}: ${parsed.why}.`);
  return checked(file, text, schema.safeParse(parsed.value ?? {}), (keys) => {
    const node = parsed.document.getIn(keys, true);
    return isNode(node) ? node.range?.[0] : undefined;
  });
}

export function readDocument<T>(root: string, file: string, schema: z.ZodType<T>): Document<T> | undefined {
  const text = readText(root, file);
  if (text === undefined) return undefined;
  return (/\.ya?ml$/.test(file) ? yamlDocument : jsonDocument)(file, text, schema);
}

/** A JSON file that reads as `empty` while it is missing. */
export function readOptional<T>(root: string, file: string, schema: z.ZodType<T>, empty = {}): Document<T> {
  return jsonDocument(file, readText(root, file) ?? JSON.stringify(empty), schema);
}
