import escapeRegExp from 'escape-string-regexp';
import { redact } from '../../core/redact.ts';

export interface Particulars {
  /** The run's own id. */
  run: string;
  /** Other ids that are known to be made up, whatever they look like. */
  effects: readonly string[];
  otherRuns: readonly string[];
  /** Folders, by the placeholder that stands for each. */
  places: readonly (readonly [placeholder: string, dir: string])[];
}

/** Shorter ids would match inside ordinary text. */
const SHORTEST_ID = 8;
const MADE_UP = [
  /[0-9A-HJKMNP-TV-Z]{26}/,
  /[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}/,
  /(?=\d*[a-f])[0-9a-f]{32}/,
];
/** It often covers an id or a time. */
const HASH = /\b[0-9a-f]{40,128}\b/g;
export const NUMBERED = /\{\{(effect|id)-\d+\}\}/g;
const TIME = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?/g;
const PORT = /\b(127\.0\.0\.1|localhost):\d+/g;
const ID_FIELD = /^id$|Ids?$|_ids?$/;
const PATH_FIELD = /^(ref|path|dir|file|cwd|entry)$|(Ref|Path|Dir|File|_ref|_path|_dir|_file)$/;
/** Of a number. A limit such as timeoutMs is behaviour, and stays. */
const CLOCK_FIELD = /^(at|ts|time|timestamp|(duration|elapsed)\w*)$|(At|_at|Timestamp)$/;

/** Any of these, where it is not a part of a longer word. */
function wholeWordPattern(sources: readonly string[]): RegExp {
  return new RegExp(`(?<![0-9A-Za-z])(?:${sources.join('|')})(?![0-9A-Za-z])`, 'g');
}

/** A folder as a path or a file URL, with either separator, and the path that goes on from it. */
function folderPattern(dir: string): RegExp {
  const parts = dir.split(/[/\\]+/).filter(Boolean);
  const root = /^[/\\]/.test(dir) ? '[/\\\\]{1,2}' : '';
  const spelt = parts
    .map((part) => `(?:${escapeRegExp(part)}|${escapeRegExp(encodeURI(part))})`)
    .join('[/\\\\]+');
  return new RegExp(
    `(?:file:///?|(?<![\\w.-])${root})${spelt}(?![\\w-]|\\.\\w)((?:[/\\\\]+[^\\s/\\\\"']+)*)`,
    'gi',
  );
}

/** Goes through a JSON value with its keys in order, so that neither the result nor a numbering depends on how it was written. */
export function mapSorted(
  value: unknown,
  change: (leaf: unknown, key: string) => unknown,
  key = '',
): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => mapSorted(item, change, key));
  if (typeof value !== 'object' || value === null) return change(value, key);
  const entries = Object.entries(value).map(([name, item]): [string, unknown] => [
    String(change(name, '')),
    item,
  ]);
  // Keys that are ids keep their order, since their numbers come from it.
  const order = ([name]: [string, unknown]): string => name.replace(NUMBERED, '');
  return Object.fromEntries(
    entries
      .toSorted((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b)))
      .map(([name, item]) => [name, mapSorted(item, change, name)]),
  );
}

/** Numbers ids by first appearance, which keeps what refers to what. Effects count apart, so that a new id shifts none. */
export function numbering(): (id: string, kind: string) => string {
  const seen: Record<string, string[] | undefined> = {};
  return (id, kind) => {
    const ids = (seen[kind] ??= []);
    return `{{${kind}-${ids.includes(id) ? ids.indexOf(id) + 1 : ids.push(id)}}}`;
  };
}

/** Takes out what belongs to one execution, one machine or one OS. */
export function normalise(value: unknown, { run, effects, otherRuns, places }: Particulars): unknown {
  const numbered = numbering();
  const placeholder = (id: string): string =>
    id === run ? '{{run}}' : numbered(id, effects.includes(id) ? 'effect' : 'id');
  const known = [run, ...effects, ...otherRuns];
  const long = known.filter((id) => id.length >= SHORTEST_ID).toSorted((a, b) => b.length - a.length);
  const idPattern = wholeWordPattern([...long.map(escapeRegExp), ...MADE_UP.map(({ source }) => source)]);
  const folders = places
    .toSorted((a, b) => b[1].length - a[1].length)
    .map(([name, dir]) => [name, folderPattern(dir)] as const);

  const inText = (text: string, key: string): string => {
    if (ID_FIELD.test(key) && known.includes(text)) return placeholder(text);
    let result = redact(text);
    for (const [name, pattern] of folders)
      result = result.replace(pattern, (_, rest: string) => `{{${name}}}${rest.replace(/[/\\]+/g, '/')}`);
    if (PATH_FIELD.test(key) || result.startsWith('{{'))
      result = (PATH_FIELD.test(key) ? result.replaceAll('\\', '/') : result)
        .split('/')
        .map((part) => (known.includes(part) ? placeholder(part) : part))
        .join('/');
    return result
      .replace(/(\{\{scratch\}\}\/)[0-9a-f]{8}-/g, '$1')
      .replace(idPattern, placeholder)
      .replace(HASH, '{{hash}}')
      .replace(TIME, '{{time}}')
      .replace(PORT, '$1:{{port}}');
  };

  return mapSorted(JSON.parse(JSON.stringify(value ?? null)), (leaf, key) => {
    if (typeof leaf === 'string') return key === 'stack' ? '{{stack}}' : inText(leaf, key);
    if (typeof leaf !== 'number') return leaf;
    return CLOCK_FIELD.test(key) ? '{{time}}' : key === 'pid' ? '{{pid}}' : leaf;
  });
}
