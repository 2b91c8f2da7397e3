import XmlBuilder from 'fast-xml-builder';
import type { Evidence, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { describeProblem } from '../../drivers/core/errors.ts';
import { mapStrings, printable } from '../../drivers/core/text.ts';
import { diagnose, firstLine, formatTitle, listFacts, nameFailure, withName } from './wording.ts';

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
function listCases({ tests, failures, verdict }: Evidence): Case[] {
  const failedTests = new Set(tests.filter(({ status }) => status === 'failed').map(({ title }) => title));
  const failuresIn = (title?: string): StoredFailure[] => failures.filter(({ test }) => test === title);
  const elsewhere = new Set(
    failures.map(({ test }) => test).filter((test) => !test || !failedTests.has(test)),
  );
  const cases = [
    ...[...elsewhere].map((title) => failedCase(title ?? 'the lane', 0, failuresIn(title))),
    ...tests.map(({ title: name, status, durationMs }): Case =>
      status === 'failed'
        ? failedCase(name, durationMs, failuresIn(name))
        : { name, durationMs, outcome: status === 'skipped' ? status : undefined, failures: [] },
    ),
  ];
  return verdict === 'passed' || failures.length > 0 ? cases : [failedCase('the lane', 0, []), ...cases];
}

function toElement({ name, durationMs, outcome, failures }: Case, classname: string): object {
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
    ...(outcome && { [outcome]: why ?? '' }),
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
  const properties = [
    ...Object.entries({ verdict, rehearsal, partial }),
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
    testcase: cases.map((one) => toElement(one, laneId)),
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
