// Which test files the workflows gate, and a finding for those that they do not.
import { count, list } from '../../../drivers/core/text.ts';
import type { Finding } from './finding.ts';
import { startRoute } from './follow/commands.ts';
import { runScript } from './follow/package-managers.ts';
import type { Reach, Route, Trace } from './follow/route.ts';
import { readConfigs, type Suite } from './follow/suites.ts';
import { findStarts, GATE_NAMES, GATES, readWorkflows, type Gate } from './follow/workflow-files.ts';
import { followWorkflow } from './follow/workflows.ts';
import { where } from './repo/documents.ts';
import { memoize } from './repo/memoize.ts';
import { relative, treeMatcher, type FileTest } from './repo/paths.ts';
import { CODE, type Package, type Repo } from './repo/repo.ts';

export interface Gating {
  status: 'gated' | 'partial' | 'ungated' | 'unknown' | 'no-tests';
  gated: number;
  unknown: number;
  /** The steps that gate it. */
  by: string[];
}

interface Orphans {
  workflows: Record<Gate, string[]>;
  gating: (owner: Package, gate: Gate) => Gating;
  /** All that a config or a command describes, whether a workflow runs it or not. */
  suites: Suite[];
  findings: Finding[];
}

/** The best that a kind of workflow does for one test file. Only `rank` is there if no step comes near it. */
interface Rating {
  rank: number;
  route?: Route;
  why?: string;
}
const [UNGATED, TOLERATED, IN_DOUBT, GATED] = [0, 1, 2, 3];

/** What the settings say is run by a command that cannot be followed, or by another test. */
function declaredReaches(repo: Repo, { commands, reaches }: Trace): Reach[] {
  return Object.entries(repo.settings.runBy).flatMap(([glob, starters]) => {
    const tests = repo.tests.filter(treeMatcher([glob]));
    const routes = starters.flatMap((starter): { route: Route }[] =>
      repo.tests.includes(starter)
        ? reaches.filter((reach) => reach.tests.includes(starter))
        : commands.filter(({ text }) => `${text} `.startsWith(`${starter} `)),
    );
    return routes.map(({ route }) => ({ route, tests }));
  });
}

function rateFiles(repo: Repo, traces: Trace[]): Map<string, Rating> {
  const code = [...repo.files].filter((file) => CODE.test(file));
  const watched = memoize((filter: FileTest) => new Set(code.filter(filter).map((file) => repo.owner(file))));
  const best = new Map<string, Rating>();
  for (const { route, tests } of traces.flatMap((one) => [...one.reaches, ...declaredReaches(repo, one)])) {
    for (const file of tests) {
      const unwatched = route.triggeredBy && !watched(route.triggeredBy).has(repo.owner(file));
      const flaw = unwatched ? "the workflow's path filter leaves this package out" : route.lenient;
      if (flaw && route.doubt) continue;
      const rank = flaw ? TOLERATED : route.doubt ? IN_DOUBT : GATED;
      if (rank > (best.get(file)?.rank ?? UNGATED)) best.set(file, { rank, route, why: flaw ?? route.doubt });
    }
  }
  return best;
}

function summarize(all: Rating[]): Gating {
  const steps = all.flatMap(({ rank, route }) => (rank === GATED && route ? where(route.step) : []));
  const gated = steps.length;
  const unknown = all.filter(({ rank }) => rank === IN_DOUBT).length;
  let status: Gating['status'] = unknown > 0 ? 'unknown' : 'ungated';
  if (gated === all.length) status = gated > 0 ? 'gated' : 'no-tests';
  else if (gated > 0 && gated + unknown < all.length) status = 'partial';
  return { status, gated, unknown, by: [...new Set(steps)] };
}

function describe(
  owner: Package,
  gates: Gate[],
  tests: string[],
  { rank, route, why = '' }: Rating,
): Finding {
  const outside = owner.member || owner.dir === '.' ? '' : ', outside the workspace globs';
  const title = `${owner.name ?? owner.dir} (${owner.dir === '.' ? 'the root' : owner.dir}${outside})`;
  const some = tests.length < owner.tests.length;
  const files = `${some ? `${tests.length} of ` : ''}its ${count(owner.tests.length, 'test file')}`;
  const kinds = gates.map((gate) => GATE_NAMES[gate]).join(' or ');
  if (rank === IN_DOUBT && route) {
    const message = `${title}: a ${kinds} workflow may run ${files}, but ${why}`;
    return { kind: 'unknown', ...route.step, message, workspace: owner.dir, gates, tests };
  }
  const paths = tests.map((file) => relative(owner.dir, file));
  let message = `${title}: no ${kinds} workflow gates ${files}`;
  if (some) message += `: ${list(paths, ', ', 3)}`;
  if (route) message += `. ${where(route.step)} runs ${tests.length === 1 ? 'it' : 'them'}, but ${why}`;
  return { kind: 'orphan', ...owner.at('scripts', 'test'), message, workspace: owner.dir, gates, tests };
}

/** One finding for each set of files that are rated alike. A set that both kinds of workflow leave out gets only one. */
function findUngated(owner: Package, rate: (gate: Gate, file: string) => Rating): Finding[] {
  const merged = new Map<string, { gates: Gate[]; tests: string[]; first: Rating }>();
  for (const gate of GATES) {
    const groups = new Map<string, string[]>();
    for (const file of owner.tests) {
      const { rank, why = '' } = rate(gate, file);
      if (rank !== GATED) groups.set(`${rank}${why}`, [...(groups.get(`${rank}${why}`) ?? []), file]);
    }
    for (const [kind, tests] of groups) {
      const key = [kind, ...tests].join('\n');
      const entry = merged.get(key) ?? { gates: [], tests, first: rate(gate, tests[0] ?? '') };
      merged.set(key, { ...entry, gates: [...entry.gates, gate] });
    }
  }
  return [...merged.values()].map(({ gates, tests, first }) => describe(owner, gates, tests, first));
}

/** Files that no config and no script would run, in packages that have a runner. */
function findNeverPicked(repo: Repo, suites: Suite[], reaches: Reach[]): Finding[] {
  const picked = new Set([...suites, ...reaches].flatMap(({ tests }) => tests));
  const explained = treeMatcher(Object.keys(repo.settings.runBy));
  return repo.packages.flatMap((owner) => {
    const own = suites.filter(({ dir }) => repo.owner(dir) === owner);
    const patterns = new Set(own.map(({ config, runner }) => config ?? `the ${runner} command`));
    const message = `no runner's patterns pick this file up (read: ${list([...patterns], ', ', 3)})`;
    return owner.tests
      .filter((file) => own.length > 0 && !picked.has(file) && !explained(file))
      .map((file) => ({ kind: 'never-picked', file, line: 1, workspace: owner.dir, message }));
  });
}

/** `chosen` names the workflows of a gate, in place of the settings and the guess. */
export function findOrphans(repo: Repo, chosen: Partial<Record<Gate, string[]>>): Orphans {
  const files = readWorkflows(repo);
  const follow = (gate: Gate): { files: string[]; traces: Trace[]; best: Map<string, Rating> } => {
    const starts = findStarts(repo, files, gate, chosen[gate] ?? repo.settings[`${gate}Workflows`]);
    const traces = starts.map((start) => followWorkflow(repo, files, start));
    return { files: [...new Set(starts.map(({ file }) => file))], traces, best: rateFiles(repo, traces) };
  };
  const gates = { pr: follow('pr'), release: follow('release') };

  // Scripts that no workflow runs gate nothing, but they show which files have a runner, and with which limits.
  const local = startRoute(repo, repo.owner('.').at());
  for (const { dir, manifest } of repo.packages)
    for (const name of Object.keys(manifest.scripts)) runScript({ ...local, cwd: dir }, name, [], false);
  const traces = [local.trace, ...gates.pr.traces, ...gates.release.traces];
  const suites = [...readConfigs(repo), ...traces.flatMap((trace) => trace.suites)];
  const reaches = traces.flatMap((trace) => trace.reaches);

  const rate = (gate: Gate, file: string): Rating => gates[gate].best.get(file) ?? { rank: UNGATED };
  return {
    workflows: { pr: gates.pr.files, release: gates.release.files },
    gating: (owner, gate) => summarize(owner.tests.map((file) => rate(gate, file))),
    suites,
    findings: [
      ...repo.packages.flatMap((owner) => findUngated(owner, rate)),
      ...findNeverPicked(repo, suites, reaches),
    ],
  };
}
