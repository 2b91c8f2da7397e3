import { posix } from 'node:path';
import { duration } from '../../../drivers/core/text.ts';
import { readText, where } from './documents.ts';
import type { Finding, TimeFinding } from './finding.ts';
import { relative, treeMatcher } from './paths.ts';
import type { Repo } from './repo.ts';
import type { Limit, Suite } from './suites.ts';
import { parseCode } from './syntax.ts';
import { checkCode, WORTH_PARSING, type Rules } from './test-code.ts';

type Timeout = Exclude<Limit['kind'], 'retries'>;

const CAPS = { unit: 5_000, integration: 120_000 };
/** What Vitest allows when its config says nothing, and the runners that allow more. */
const DEFAULTS = { test: 5_000, hook: 10_000, assertion: 5_000 };
const OWN_DEFAULTS: Record<string, number> = { playwright: 30_000, node: Infinity };
/** A hook may keep what Vitest gives it anyway. */
const capOf = (kind: Timeout, unit: boolean): number =>
  Math.max(CAPS[unit ? 'unit' : 'integration'], DEFAULTS[kind]);
const INTEGRATION = /(^|[/._ -])(e2e|integration|int|smoke|acceptance|cy|cypress)($|[/._ -])/i;

function checkLimit({ name, kind, value, at }: Limit, unit: boolean): TimeFinding[] {
  if (kind === 'retries') {
    const message = `${name} is ${value ?? 'set'} in a unit suite`;
    return unit && value !== 0 ? [{ kind, ...at, amount: value, message }] : [];
  }
  const cap = capOf(kind, unit);
  const amount = value && value < Infinity ? value : null;
  if (amount !== null && amount <= cap) return [];
  const said = amount
    ? duration(amount) === duration(cap)
      ? `${amount} ms`
      : duration(amount)
    : value === null
      ? 'no constant, and may be'
      : 'unlimited';
  const message = `${name} is ${said}${value === null ? '' : ','} over the ${duration(cap)} of ${unit ? 'a unit' : 'an integration'} suite`;
  return [{ kind: 'timeout-cap', ...at, amount, message }];
}

/** Tells unit tests from integration tests: by the settings, by the suite, or by the path within the package. */
function classify(
  repo: Repo,
  suites: Suite[],
  integration: string[],
): { file: (file: string) => boolean; suite: (suite: Suite) => boolean } {
  const listed = treeMatcher(integration);
  const namedSo = ({ name, config = '', dir }: Suite): boolean =>
    (name !== repo.owner(dir).name && INTEGRATION.test(name)) ||
    INTEGRATION.test(posix.basename(config)) ||
    listed(config);
  const testsOf = (pick: (suite: Suite) => boolean): Set<string> =>
    new Set(suites.filter(pick).flatMap(({ tests }) => tests));
  const named = testsOf(namedSo);
  // Playwright's default pattern also matches the unit tests beside its own.
  const browser = testsOf(({ runner }) => runner === 'playwright');
  const others = testsOf(({ runner, exact }) => runner !== 'playwright' && exact);
  const file = (path: string): boolean => {
    const { dir } = repo.owner(path);
    const byPath = INTEGRATION.test(relative(dir, path)) || /\be2e\b|\bintegration-tests?$/.test(dir);
    return !(byPath || listed(path) || named.has(path) || (browser.has(path) && !others.has(path)));
  };
  // One unit test makes a unit suite, since the limits hold for that test too.
  const suite = (one: Suite): boolean =>
    one.runner !== 'playwright' && !namedSo(one) && (one.tests.length === 0 || one.tests.some(file));
  return { file, suite };
}

export function checkTime(
  repo: Repo,
  suites: Suite[],
  integration: string[],
): { time: TimeFinding[]; unparsed: Finding[] } {
  const isUnit = classify(repo, suites, integration);
  const configured = new Map<string, TimeFinding>();
  const suitesOf = new Map<string, Suite[]>(repo.tests.map((file) => [file, []]));
  for (const suite of suites) {
    for (const limit of suite.limits)
      for (const finding of checkLimit(limit, isUnit.suite(suite)))
        configured.set(`${where(finding)} ${limit.name}`, finding);
    for (const file of suite.exact ? suite.tests : []) suitesOf.get(file)?.push(suite);
  }
  const rulesFor = (file: string): Rules => {
    const unit = isUnit.file(file);
    const allowed = (kind: Timeout): number => {
      const given = (suitesOf.get(file) ?? []).map(
        ({ limits, runner }) =>
          limits.find((one) => one.kind === kind)?.value ??
          (kind === 'assertion' ? 0 : (OWN_DEFAULTS[runner] ?? 0)),
      );
      return Math.min(Math.max(DEFAULTS[kind], ...given), capOf(kind, unit));
    };
    return { unit, test: allowed('test'), hook: allowed('hook'), assertion: allowed('assertion') };
  };

  const time = [...configured.values()];
  const unparsed: Finding[] = [];
  for (const file of repo.tests) {
    const text = readText(repo.root, file) ?? '';
    if (!WORTH_PARSING.test(text)) continue;
    try {
      time.push(...checkCode(file, parseCode(file, text), rulesFor(file)));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const line = (error as { loc?: { line: number } }).loc?.line ?? 1;
      unparsed.push({
        kind: 'unparsed',
        file,
        line,
        message: `its use of time is unchecked: ${error.message}`,
      });
    }
  }
  const placed = <T extends Finding>(finding: T): T => ({
    ...finding,
    workspace: repo.owner(finding.file).dir,
  });
  return { time: time.map(placed), unparsed: unparsed.map(placed) };
}
