import XmlBuilder from 'fast-xml-builder';
import type { Evidence, KnownFailure, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { describeProblem } from '../../drivers/core/errors.ts';
import { mapStrings, printable } from '../../drivers/core/text.ts';
import { formatTerms, nameDefect } from './known.ts';
import {
  diagnose,
  firstLine,
  formatOldVersion,
  formatTitle,
  listFacts,
  nameFailure,
  withName,
} from './wording.ts';

interface Case {
  name: string;
  durationMs: number;
  outcome?: 'failure' | 'error' | 'skipped';
  failures: StoredFailure[];
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function failedCase(name: string, durationMs: number, failures: StoredFailure[]): Case {
  const blocked = failures.length > 0 && failures.every(({ kind }) => kind !== 'failed');
  return { name, durationMs, outcome: blocked ? 'error' : 'failure', failures };
}

/** What belongs to no test gets a case of its own, or a blocked lane would be an empty, green file. */
function listCases({ tests, failures, verdict, known = [] }: Evidence): Case[] {
  const failedTests = new Set(tests.filter(({ status }) => status === 'failed').map(({ title }) => title));
  const failuresIn = (title?: string): StoredFailure[] => failures.filter(({ test }) => test === title);
  const elsewhere = new Set(
    failures.map(({ test }) => test).filter((test) => !test || !failedTests.has(test)),
  );
  const knownElsewhere = new Set(
    known.flatMap(({ test = '' }) =>
      elsewhere.has(test) || tests.some(({ title }) => title === test) ? [] : test,
    ),
  );
  const cases = [
    ...[...elsewhere].map((title) => failedCase(title ?? 'the lane', 0, failuresIn(title))),
    ...tests.map(({ title: name, status, durationMs }): Case =>
      status === 'failed'
        ? failedCase(name, durationMs, failuresIn(name))
        : { name, durationMs, outcome: status === 'passed' ? undefined : 'skipped', failures: [] },
    ),
    ...[...knownElsewhere].map((name): Case => ({ name, durationMs: 0, outcome: 'skipped', failures: [] })),
  ];
  return verdict === 'passed' || failures.length > 0 ? cases : [failedCase('the lane', 0, []), ...cases];
}

/** JUnit has no word for a known failure. Like pytest's xfail, it is a skip with a message. */
function toElement(
  { name, durationMs, outcome, failures }: Case,
  classname: string,
  known: readonly KnownFailure[] = [],
): object {
  const onRecord = known
    .filter(({ test }) => outcome && test === name)
    .map(({ defect }) => `known defect: ${nameDefect(defect)} (${formatTerms(defect)}) ${defect.reason}`);
  const [first] = diagnose({ failures }).causes;
  const told = failures.map((failure) =>
    describeProblem(
      { message: withName(failure, failure.message) },
      { ...listFacts(failure), reproduce: failure.reproduce ?? '' },
    ),
  );
  const why = first && {
    '@message': firstLine(first.message),
    '@type': nameFailure(first) || first.kind,
    '#text': told.join('\n\n'),
  };
  return {
    '@name': name,
    '@classname': classname,
    '@time': seconds(durationMs),
    ...(outcome && { [outcome]: why ?? (onRecord[0] ? { '@message': onRecord[0] } : '') }),
    ...(onRecord.length > 0 && { 'system-out': onRecord.join('\n') }),
  };
}

export function renderJunit(evidence: Evidence): string {
  const { laneId = evidence.lane, verdict, rehearsal, partial, stages, startedAt, durationMs } = evidence;
  const cases = listCases(evidence);
  const having = (wanted: Case['outcome']): number =>
    cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = {
    '@tests': cases.length,
    '@failures': having('failure'),
    '@errors': having('error'),
    '@time': seconds(durationMs),
  };
  const upgradeFrom = formatOldVersion(evidence);
  const properties = [
    ...Object.entries({ verdict, rehearsal, partial, ...(upgradeFrom && { upgradeFrom }) }),
    ...stages.flatMap(({ name, status, durationMs: ms }) => [
      [`${name}.status`, status],
      [`${name}.seconds`, seconds(ms)],
    ]),
  ];
  const testsuite = {
    '@name': formatTitle(evidence),
    ...totals,
    '@skipped': having('skipped'),
    '@timestamp': startedAt.slice(0, 19),
    properties: { property: properties.map(([name, value]) => ({ '@name': name, '@value': String(value) })) },
    testcase: cases.map((one) => toElement(one, laneId, evidence.known)),
  };
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    suppressBooleanAttributes: false,
    suppressEmptyNode: true,
    format: true,
  });
  // XML has no way to spell a control character, nor these two.
  const document = mapStrings({ testsuites: { '@name': 'platform-e2e', ...totals, testsuite } }, (text) =>
    printable(text.replace(/[\ufffe\uffff]/g, '')),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build(document)}`;
}
