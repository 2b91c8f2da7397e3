// What stays the same when a failure happens again: its sentence, without what one run or one machine put into it.
import escapeRegExp from 'escape-string-regexp';
import { printable, squeezed } from '../../core/text.ts';
import { WILDCARD } from './schema.ts';

const LONGEST = 400;
/** A part of a path. It ends where a sentence or a command line would go on. */
const NAME = String.raw`[^\s"'\x60()<>,;:=/\\]+`;
const REST = String.raw`(?:[/\\]+${NAME})*`;
const START = String.raw`(?<![\w.:/\\>-])(?:file://)?/?(?:[A-Za-z]:)?`;

/** A route of a page, such as /runs, is none of these, and tells one failure from another. */
const PATH = new RegExp(
  [
    // The folders above a temp root may have spaces in their names.
    String.raw`${START}(?:[/\\]+${NAME}(?: ${NAME}){0,3}?)*?[/\\]+pe2e-\w{6}${REST}`,
    String.raw`(?<![\w/\\])(?:file:///)?[A-Za-z]:(?=[/\\])${REST}`,
    String.raw`${START}/(?:tmp|var|private|home|Users|root|usr|opt|bin)/${NAME}${REST}`,
    String.raw`${START}(?:/${NAME})+?/(?:bin/${NAME}|node_modules${REST}|${NAME}\.[a-z]{1,5}(?![\w/]))`,
  ]
    .map((source) => String.raw`${source}(?::\d+){0,2}`)
    .join('|'),
  'g',
);

/** The name of a file is kept, since a missing run.json is another defect than a missing output.json. */
function replacePath(found: string): string {
  const file = /[/\\]([^/\\]+\.[a-z]{1,5})(?::\d+)*\.?$/.exec(found)?.[1];
  return `<path>${file ? `/${file}` : ''}${found.endsWith('.') ? '.' : ''}`;
}

const word = (source: string): RegExp => new RegExp(`(?<![A-Za-z0-9])(?:${source})(?![A-Za-z0-9])`, 'g');

/** In order. Small numbers stay: exit code 1 is not exit code 137, nor HTTP 404 an HTTP 500. */
const CHANGING: [RegExp, string][] = [
  // Half an id would not be recognised.
  [/[\w-]+…/g, '…'],
  [/\d{4}-\d\d-\d\d[T ]\d\d[:-]\d\d(?:[:-]\d\d(?:[.-]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?/g, '<time>'],
  [/(?<![\d:])\d{1,2}:\d\d:\d\d(?:\.\d+)?(?: ?[AP]M)?/g, '<time>'],
  [word(String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`), '<id>'],
  [word(String.raw`\d+(?:\.\d+)? ?(?:ms|s|min|seconds?|minutes?)|\d+[mh](?= ago)`), '<duration>'],
  [word(String.raw`[\da-f]{8,}|(?=[A-Za-z]*\d)[A-Za-z\d]{8,}`), '<id>'],
  [/(?<=\b(?:run|task|step|effect|session|approval) "?)(?=[\w-]*(?:\d|<id>))(?:[\w-]|<id>){4,}/g, '<id>'],
  [/(?<=(?:\d\.\d{1,3}|localhost|\]):|\bport[ =])\d+/g, '<port>'],
  [/(?<=\bpid:? )\d+|(?<![\w.])\d{4,}(?!\w)/g, '<number>'],
];

/** A title that was copied from a web page may have other spaces in it. */
export function isSameTest(recorded: string, title = ''): boolean {
  return squeezed(recorded) === squeezed(title);
}

/** One line, with placeholders for ids, absolute paths, ports, times and durations. A second pass changes nothing. */
export function generalise(sentence: string): string {
  // The patterns backtrack, and a platform may print anything.
  const line = squeezed(printable(sentence));
  const plain = line.slice(0, 5 * LONGEST).replace(PATH, replacePath);
  const general = CHANGING.reduce((text, [pattern, name]) => text.replace(pattern, name), plain);
  return general.length > LONGEST ? `${general.slice(0, LONGEST - 1).replace(/[\w<-]+$/, '')}…` : general;
}

export interface Described {
  message: string;
  seen?: string;
  findings?: readonly string[];
}

/** The sentences that must all be on record for a failure to be known. */
export function listFindings({ message, seen = '', findings }: Described): readonly string[] {
  if (findings?.length) return findings;
  const [first = ''] = message.split('\n');
  // Playwright's first line names only the matcher, and would cover every use of it in a test.
  const values = seen.split('\n').filter((line) => /^(?:Locator|Expected|Received|[-+] )/.test(line));
  return [[first, ...(/\bexpect\(/.test(first + seen) ? values : [])].join(' ')];
}

/** `recorded` is an entry's `failure`, which a person may have pasted from a report as it stood. */
export function isSameKind(recorded: string, finding: string): boolean {
  const parts = generalise(recorded).split(WILDCARD);
  return new RegExp(`^${parts.map(escapeRegExp).join('.*')}$`).test(generalise(finding));
}
