// The time policy over all suites and test files, and the baseline that excuses old breaches of it.
import { posix } from 'node:path';
import { z } from 'zod';
import { count, duration } from '../../../drivers/core/text.ts';
import { readText, where, type Document } from './repo/documents.ts';
import { TIME_KINDS, type Finding, type TimeFinding } from './finding.ts';
import { relative, treeMatcher, type FileTest } from './repo/paths.ts';
import type { Repo } from './repo/repo.ts';
import type { Limit, Suite } from './follow/suites.ts';
import { parseCode } from './repo/syntax.ts';
import { checkCode, WORTH_PARSING, type Rules } from './test-code.ts';

type Timeout = Exclude<Limit['kind'], 'retries'>;

const CAPS = { unit: 5_000, integration: 120_000 };
/** What Vitest allows when its config says nothing, and the runners that allow more. */
const DEFAULTS = { test: 5_000, hook: 10_000, assertion: 5_000 };
const OWN_DEFAULTS: Record<string, number> = { playwright: 30_000, node: Infinity };
/** A hook may keep what Vitest gives it anyway. */
const findCap = (kind: Timeout, unit: boolean): number =>
  Math.max(CAPS[unit ? 'unit' : 'integration'], DEFAULTS[kind]);
const INTEGRATION = /(^|[/._ -])(e2e|integration|int|smoke|acceptance|cy|cypress)($|[/._ -])/i;

function checkLimit({ name, kind, value, at }: Limit, unit: boolean): TimeFinding[] {
  if (kind === 'retries') {
    const message = `${name} is ${value ?? 'set'} in a unit suite`;
    return unit && value !== 0 ? [{ kind, ...at, amount: value, message }] : [];
  }
  const cap = findCap(kind, unit);
  const amount = value && value < Infinity ? value : null;
  if (amount !== null && amount <= cap) return [];
  let said = value === null ? 'no constant, and may be' : 'unlimited,';
  if (amount) said = duration(amount) === duration(cap) ? `${amount} ms,` : `${duration(amount)},`;
  const message = `${name} is ${said} over the ${duration(cap)} of ${unit ? 'a unit' : 'an integration'} suite`;
  return [{ kind: 'timeout-cap', ...at, amount, message }];
}

/** Tells unit tests from integration tests: by the settings, by the suite, or by the path within the package. */
function classify(repo: Repo, suites: Suite[]): { file: FileTest; suite: (suite: Suite) => boolean } {
  const listed = treeMatcher(repo.settings.integration);
  const namedSo = ({ name, config = '', dir }: Suite): boolean =>
    (name !== repo.owner(dir).name && INTEGRATION.test(name)) ||
    INTEGRATION.test(posix.basename(config)) ||
    listed(config);
  const collectTests = (pick: (suite: Suite) => boolean): Set<string> =>
    new Set(suites.filter(pick).flatMap(({ tests }) => tests));
  const named = collectTests(namedSo);
  // Playwright's default pattern also matches the unit tests beside its own.
  const browser = collectTests(({ runner }) => runner === 'playwright');
  const others = collectTests(({ runner, exact }) => runner !== 'playwright' && exact);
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

export function checkTime(repo: Repo, suites: Suite[]): { time: TimeFinding[]; unparsed: Finding[] } {
  const isUnit = classify(repo, suites);
  const configured = new Map<string, TimeFinding>();
  const suitesByFile = new Map<string, Suite[]>(repo.tests.map((file) => [file, []]));
  for (const suite of suites) {
    for (const limit of suite.limits)
      for (const finding of checkLimit(limit, isUnit.suite(suite)))
        configured.set(`${where(finding)} ${limit.name}`, finding);
    for (const file of suite.exact ? suite.tests : []) suitesByFile.get(file)?.push(suite);
  }
  const findRules = (file: string): Rules => {
    const unit = isUnit.file(file);
    const allowed = (kind: Timeout): number => {
      const given = (suitesByFile.get(file) ?? []).map(
        ({ limits, runner }) =>
          limits.find((one) => one.kind === kind)?.value ??
          (kind === 'assertion' ? 0 : (OWN_DEFAULTS[runner] ?? 0)),
      );
      return Math.min(Math.max(DEFAULTS[kind], ...given), findCap(kind, unit));
    };
    return { unit, test: allowed('test'), hook: allowed('hook'), assertion: allowed('assertion') };
  };

  const time = [...configured.values()];
  const unparsed: Finding[] = [];
  for (const file of repo.tests) {
    const text = readText(repo.root, file) ?? '';
    if (!WORTH_PARSING.test(text)) continue;
    const parsed = parseCode(file, text);
    if (parsed instanceof SyntaxError) {
      const message = `its use of time is unchecked: ${parsed.message}`;
      unparsed.push({ kind: 'unparsed', file, line: parsed.loc?.line ?? 1, message });
    } else time.push(...checkCode(file, parsed, findRules(file)));
  }
  for (const finding of [...time, ...unparsed]) finding.workspace = repo.owner(finding.file).dir;
  return { time, unparsed };
}

export const BASELINE_FILE = 'testing/time-baseline.json';

/** It holds amounts and no lines, so that code can move, and a wait can get shorter but not longer. */
export const baselineSchema = z.strictObject({
  schemaVersion: z.literal(1),
  files: z.record(z.string(), z.partialRecord(z.enum(TIME_KINDS), z.array(z.number().nullable()))),
});
type Baseline = z.infer<typeof baselineSchema>;
type Breach = Pick<TimeFinding, 'file' | 'kind' | 'amount'>;

export function listBreaches({ files }: Baseline): Breach[] {
  return Object.entries(files).flatMap(([file, kinds]) =>
    TIME_KINDS.flatMap((kind) => (kinds[kind] ?? []).map((amount) => ({ file, kind, amount }))),
  );
}

export function toBaseline(breaches: Breach[]): Baseline {
  const files: Baseline['files'] = {};
  const sorted = breaches.toSorted((a, b) => Number(a.file > b.file) - Number(a.file < b.file));
  for (const { file, kind, amount } of sorted) ((files[file] ??= {})[kind] ??= []).push(amount);
  return { schemaVersion: 1, files };
}

/** The breaches that the baseline does not cover. Each entry covers one, of its own amount or a smaller one. */
export function findUnexcused<T extends Breach>(baseline: Baseline, breaches: T[]): T[] {
  const left = structuredClone(baseline.files);
  const size = (amount: number | null): number => amount ?? Number.MAX_VALUE;
  const claim = ({ file, kind, amount }: T, exactly: boolean): boolean => {
    const entries = left[file]?.[kind]?.sort((a, b) => size(a) - size(b)) ?? [];
    const index = entries.findIndex((entry) => (exactly ? entry === amount : size(entry) >= size(amount)));
    return index >= 0 && entries.splice(index, 1).length > 0;
  };
  // Equal amounts first, so that the finding is the line that changed.
  return breaches.filter((breach) => !claim(breach, true)).filter((breach) => !claim(breach, false));
}

export function findGrown(before: Baseline, now: Document<Baseline>, ref: string): Finding[] {
  const added = findUnexcused(before, listBreaches(now.value));
  return [...new Set(added.map(({ file }) => file))].map((file) => ({
    kind: 'lowered',
    ...now.at('files', file),
    message: `the baseline excuses ${count(added.filter((one) => one.file === file).length, 'breach', 'breaches')} in ${file} that it did not at ${ref}`,
  }));
}
