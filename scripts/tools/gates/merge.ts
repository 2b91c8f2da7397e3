import { isDeepStrictEqual } from 'node:util';
import { chargeBudget } from '../../../drivers/lane/timing.ts';
import { firstCause } from '../../../drivers/lane/failures.ts';
import { isPrevented } from '../../../drivers/lane/known-defects/coverage.ts';
import { list } from '../../../drivers/core/text.ts';
import { selectsTests } from '../../playwright-args.ts';
import type { StoredEvidence } from './evidence.ts';

const SHARD = /(?:^| )--shard[= ](\d+\/\d+)/;
/** The first of these that any part has is the status of the whole. */
const CHECK_RANKS = ['failed', 'blocked', 'known', 'passed', 'not-run', 'not-applicable'];
const STAGE_RANKS = ['failed', 'blocked', 'not-run', 'known', 'passed', 'not-applicable'];

type Stages = StoredEvidence['stages'];

const combine = (ranks: string[], parts: readonly { status: string }[]): string =>
  ranks.find((rank) => parts.some(({ status }) => status === rank)) ?? 'not-run';
const readShard = ({ playwrightArgs }: StoredEvidence): string =>
  SHARD.exec(playwrightArgs.join(' '))?.[1] ?? '1/1';

function mergeStages(shards: readonly StoredEvidence[]): Stages {
  return (shards[0]?.stages ?? []).map(({ name }) => {
    const parts = shards.flatMap(({ stages }) => stages.filter((stage) => stage.name === name));
    const all = parts.flatMap(({ checks }) => checks);
    const checks = [...new Map(all.map((check) => [check.id, check])).values()].map((check) => {
      const same = all.filter(({ id }) => id === check.id);
      const runs = same.reduce((sum, one) => sum + one.runs, 0);
      return { ...check, status: combine(CHECK_RANKS, same), runs };
    });
    const broken = parts.filter((part) => ['failed', 'blocked'].includes(part.status));
    return {
      ...Object.fromEntries(parts.flatMap((part) => Object.entries(part))),
      name,
      status: combine(STAGE_RANKS, [...checks, ...broken]),
      checks,
      warnings: [...new Set(parts.flatMap(({ warnings }) => warnings))],
      budget: parts.findLast(({ budget }) => budget?.exceeded)?.budget ?? parts[0]?.budget,
      durationMs: parts.reduce((sum, part) => sum + part.durationMs, 0),
    };
  });
}

/** A shard knows only its share of a stage's time. Each installs anew, so the install is not summed. */
function judgeBudgets(stages: Stages): StoredEvidence['failures'] {
  return stages.flatMap((stage) => {
    const { name, budget } = stage;
    if (!budget || budget.exceeded || name === 'install') return [];
    return chargeBudget(stage, budget).map((problem) => ({ ...problem, class: 'red' }));
  });
}

function findGaps(shards: readonly StoredEvidence[], total: number, stages: Stages): string[] {
  const wanted = Array.from({ length: total }, (_, index) => `${index + 1}/${total}`);
  const seen = shards.map(readShard);
  const gaps = wanted.filter((one) => !seen.includes(one)).map((one) => `Shard ${one} left no evidence.`);
  for (const [index, shard] of seen.entries())
    if (!wanted.includes(shard) || seen.indexOf(shard) < index)
      gaps.push(`There is evidence of a shard ${shard} too many.`);
  for (const shard of shards)
    if (selectsTests(shard.playwrightArgs.join(' ').replace(SHARD, '').split(' ').filter(Boolean)))
      gaps.push(`Shard ${readShard(shard)} ran only some of its tests.`);
  const installed = shards.flatMap(({ stages: [install] }) => (install?.packages ? [install.packages] : []));
  if (!installed.every((packages) => isDeepStrictEqual(packages, installed[0])))
    gaps.push('The shards installed different packages.');
  const { known } = mergeKnown(shards);
  const unrun = stages
    .flatMap(({ checks }) => checks)
    .flatMap(({ id, status }) => (status === 'not-run' && !isPrevented(id, known) ? id : []));
  const explained = gaps.length > 0 || shards.some(({ verdict }) => verdict !== 'passed');
  return explained || unrun.length === 0 ? gaps : [`No shard ran ${list(unrun)}.`];
}

/** An entry is unjudged only if no shard covered it. */
function mergeKnown(shards: readonly StoredEvidence[]): Pick<StoredEvidence, 'known' | 'knownDefects'> {
  const records = shards.flatMap(({ knownDefects }) => knownDefects ?? []);
  const [first] = records;
  if (!first) return {};
  return {
    known: shards.flatMap(({ known = [] }) => known),
    knownDefects: {
      file: first.file,
      expired: records.flatMap(({ expired }) => expired),
      fixed: records.flatMap(({ fixed }) => fixed),
      unjudged: first.unjudged.filter((entry) =>
        records.every(({ unjudged }) => unjudged.some((other) => isDeepStrictEqual(entry, other))),
      ),
    },
  };
}

/** One lane's shards as the evidence of one run. Each alone is partial, so only here can a check be missed. */
export function mergeShards(
  shards: readonly [StoredEvidence, ...StoredEvidence[]],
  total: number,
): StoredEvidence {
  const stages = mergeStages(shards);
  const gaps = findGaps(shards, total, stages).map((message) => ({ kind: 'failed', message, class: 'red' }));
  const added: StoredEvidence['failures'] = [...gaps, ...judgeBudgets(stages)];
  const own = shards.flatMap((shard) => shard.failures);
  // As in one run, a budget comes after all that broke.
  const failures = [...own, ...added].sort(
    (a, b) => Number(a.overBudget ?? false) - Number(b.overBudget ?? false),
  );
  const worst = (['failed', 'blocked'] as const).find((one) => shards.some(({ verdict }) => verdict === one));
  const started = Math.min(...shards.map(({ startedAt }) => Date.parse(startedAt)));
  return {
    ...shards[0],
    verdict: added.length > 0 ? 'failed' : (worst ?? 'passed'),
    rehearsal: shards.some(({ rehearsal }) => rehearsal),
    partial: false,
    playwrightArgs: [],
    shards: total,
    startedAt: new Date(started).toISOString(),
    durationMs:
      Math.max(...shards.map(({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs)) - started,
    stages,
    tests: shards.flatMap(({ tests }) => tests),
    failures,
    ...mergeKnown(shards),
    cause: firstCause(failures),
  };
}
