import { count, list } from '../../../drivers/core/text.ts';
import { where } from './documents.ts';
import type { Finding } from './finding.ts';
import { runScript } from './package-managers.ts';
import { relative, treeMatcher } from './paths.ts';
import { newTrace, type Reach, type Route, type Trace } from './reach.ts';
import { CODE, type Package, type Repo } from './repo.ts';
import { readConfigs } from './runners.ts';
import type { Settings } from './settings.ts';
import type { Sources } from './sources.ts';
import type { Suite } from './suites.ts';
import { GATE_NAMES, GATES, readWorkflows, startsOf, type Gate } from './workflow-files.ts';
import { followWorkflow } from './workflows.ts';

export interface Gating {
  status: 'gated' | 'partial' | 'ungated' | 'unknown' | 'no-tests';
  gated: number;
  unknown: number;
  /** The steps that gate it. */
  by: string[];
}

export interface Orphans {
  workflows: Record<Gate, string[]>;
  gating: Map<Package, Record<Gate, Gating>>;
  /** All that a config or a command describes, whether a workflow runs it or not. */
  suites: Suite[];
  findings: Finding[];
}

/** The best that a workflow does for one test file. `why` is missing where no step comes near it. */
interface Standing {
  rank: number;
  route?: Route;
  why?: string;
}
const [UNGATED, TOLERATED, IN_DOUBT, GATED] = [0, 1, 2, 3];

/** What the settings say is run by a command that cannot be followed, or by another test. */
function declared({ repo, commands, reaches }: Trace, { value }: Settings): Reach[] {
  return Object.entries(value.runBy).flatMap(([glob, starters]) => {
    const tests = repo.tests.filter(treeMatcher([glob]));
    const routes = starters.flatMap((starter): { route: Route }[] =>
      repo.tests.includes(starter)
        ? reaches.filter((reach) => reach.tests.includes(starter))
        : commands.filter(({ text }) => `${text} `.startsWith(`${starter} `)),
    );
    return routes.map(({ route }) => ({ route, tests }));
  });
}

function standings(repo: Repo, reaches: Reach[]): Map<string, Standing> {
  const triggered = new Map<unknown, Set<Package>>();
  const watched = (filter: (file: string) => boolean): Set<Package> => {
    const owners =
      triggered.get(filter) ??
      new Set(
        [...repo.files].filter((file) => CODE.test(file) && filter(file)).map((file) => repo.owner(file)),
      );
    triggered.set(filter, owners);
    return owners;
  };
  const best = new Map<string, Standing>();
  for (const { route, tests } of reaches) {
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

function gatingOf(all: Standing[]): Gating {
  const gated = all.filter(({ rank }) => rank === GATED);
  const unknown = all.filter(({ rank }) => rank === IN_DOUBT).length;
  const by = [...new Set(gated.flatMap(({ route }) => (route ? [where(route.step)] : [])))];
  const short =
    unknown > 0 && unknown + gated.length === all.length
      ? 'unknown'
      : gated.length > 0
        ? 'partial'
        : unknown > 0
          ? 'unknown'
          : 'ungated';
  return {
    status: all.length === 0 ? 'no-tests' : gated.length === all.length ? 'gated' : short,
    gated: gated.length,
    unknown,
    by,
  };
}

function describe(owner: Package, gates: Gate[], tests: string[], { rank, route, why }: Standing): Finding {
  const outside = owner.member || owner.dir === '.' ? '' : ', outside the workspace globs';
  const title = `${owner.name ?? owner.dir} (${owner.dir === '.' ? 'the root' : owner.dir}${outside})`;
  const some = tests.length < owner.tests.length;
  const files = `${some ? `${tests.length} of ` : ''}its ${count(owner.tests.length, 'test file')}`;
  const kinds = gates.map((gate) => GATE_NAMES[gate]).join(' or ');
  const names = some
    ? `: ${list(
        tests.map((file) => relative(owner.dir, file)),
        ', ',
        3,
      )}`
    : '';
  const shared = { workspace: owner.dir, gates, tests };
  if (rank === IN_DOUBT && route)
    return {
      kind: 'unknown',
      ...route.step,
      message: `${title}: a ${kinds} workflow may run ${files}, but ${why ?? ''}`,
      ...shared,
    };
  const near = route
    ? `. ${where(route.step)} runs ${tests.length === 1 ? 'it' : 'them'}, but ${why ?? ''}`
    : '';
  return {
    kind: 'orphan',
    ...owner.at('scripts', 'test'),
    message: `${title}: no ${kinds} workflow gates ${files}${names}${near}`,
    ...shared,
  };
}

/** One finding for each set of files that stand alike, in both kinds of workflow if they do so in both. */
function findingsOf(owner: Package, standing: (gate: Gate, file: string) => Standing): Finding[] {
  const merged = new Map<string, { gates: Gate[]; tests: string[]; first: Standing }>();
  for (const gate of GATES) {
    const groups = new Map<string, string[]>();
    for (const file of owner.tests) {
      const { rank, why = '' } = standing(gate, file);
      if (rank !== GATED) groups.set(`${rank}${why}`, [...(groups.get(`${rank}${why}`) ?? []), file]);
    }
    for (const [kind, tests] of groups) {
      const key = [kind, ...tests].join('\n');
      const entry = merged.get(key) ?? { gates: [], tests, first: standing(gate, tests[0] ?? '') };
      merged.set(key, { ...entry, gates: [...entry.gates, gate] });
    }
  }
  return [...merged.values()].map(({ gates, tests, first }) => describe(owner, gates, tests, first));
}

/** Files that no config and no script would run, in packages that have a runner. */
function neverPicked(repo: Repo, traces: Trace[], settings: Settings): Finding[] {
  const suites = traces.flatMap((trace) => trace.suites);
  const picked = new Set(
    [...suites, ...traces.flatMap(({ reaches }) => reaches)].flatMap(({ tests }) => tests),
  );
  const explained = treeMatcher(Object.keys(settings.value.runBy));
  return repo.packages.flatMap((owner) => {
    const own = suites.filter(({ dir }) => repo.owner(dir) === owner);
    const patterns = list(
      [...new Set(own.map(({ config, runner }) => config ?? `the ${runner} command`))],
      ', ',
      3,
    );
    return owner.tests
      .filter((file) => own.length > 0 && !picked.has(file) && !explained(file))
      .map((file) => ({
        kind: 'never-picked',
        file,
        line: 1,
        workspace: owner.dir,
        message: `no runner's patterns pick this file up (read: ${patterns})`,
      }));
  });
}

export function findOrphans(
  repo: Repo,
  sources: Sources,
  settings: Settings,
  chosen: Partial<Record<Gate, string[]>>,
): Orphans {
  const files = readWorkflows(repo);
  const follow = (gate: Gate): { files: string[]; traces: Trace[]; best: Map<string, Standing> } => {
    const starts = startsOf(repo, files, gate, chosen[gate] ?? settings.value[`${gate}Workflows`]);
    const traces = starts.map((start) => {
      const trace = newTrace(repo, sources);
      followWorkflow(trace, files, start);
      return trace;
    });
    const reaches = traces.flatMap((trace) => [...trace.reaches, ...declared(trace, settings)]);
    return { files: [...new Set(starts.map(({ file }) => file))], traces, best: standings(repo, reaches) };
  };
  const gates = { pr: follow('pr'), release: follow('release') };

  const local = newTrace(repo, sources);
  readConfigs(local);
  const step = repo.owner('.').at();
  for (const owner of repo.packages)
    for (const name of Object.keys(owner.manifest.scripts))
      runScript(local, { step, at: step, cwd: owner.dir, env: {}, through: [] }, owner, name, [], false);
  const traces = [local, ...gates.pr.traces, ...gates.release.traces];

  const standing = (gate: Gate, file: string): Standing => gates[gate].best.get(file) ?? { rank: UNGATED };
  const gating = (owner: Package, gate: Gate): Gating =>
    gatingOf(owner.tests.map((file) => standing(gate, file)));
  return {
    workflows: { pr: gates.pr.files, release: gates.release.files },
    gating: new Map(
      repo.packages.map((owner) => [owner, { pr: gating(owner, 'pr'), release: gating(owner, 'release') }]),
    ),
    suites: traces.flatMap((trace) => trace.suites),
    findings: [
      ...repo.packages.flatMap((owner) => findingsOf(owner, standing)),
      ...neverPicked(repo, traces, settings),
    ],
  };
}
