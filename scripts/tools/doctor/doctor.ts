import { os } from '../../../drivers/core/os/index.ts';
import { loadConfig } from '../../../drivers/config/load.ts';
import {
  CLUSTER_LANE,
  DEFAULT_LANE,
  LIVE_LANE,
  selectLane,
  type ResolvedConfig,
} from '../../../drivers/config/resolve.ts';
import { describeProblem } from '../../../drivers/core/errors.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { findConfigFile, selfCommand, takesRuns, typedFlags } from '../../lane/config-flags.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { checkLane } from './lane.ts';
import { checkMachine, look, type Finding } from './machine.ts';

export interface DoctorFlags {
  config?: string;
  demo?: boolean;
  lane?: string[];
  harness?: string;
  json?: boolean;
}

interface Section {
  name: string;
  /** Whether its problems decide the exit code. */
  required: boolean;
  checks: Finding[];
}

/** The shipped lanes that the config shows some sign of needing. */
function listOptionalLanes(config: ResolvedConfig): string[] {
  if (!takesRuns(config)) return [];
  const lanes = [...config.lanes.values()];
  const live = lanes.some(
    ({ dispatch, agent, install }) => dispatch.harness ?? agent.harness ?? install.routed,
  );
  const kradle =
    (config.preset && lanes.some(({ stages }) => stages.includes('ui'))) ||
    lanes.some(({ cluster }) => cluster.url ?? cluster.org ?? cluster.standIn);
  return [...(live ? [LIVE_LANE] : []), ...(kradle ? [CLUSTER_LANE] : [])];
}

/** A lane that the config does not mention is shown, so that its needs are known, but it blocks nothing. */
async function listLanes(flags: DoctorFlags): Promise<Omit<Section, 'checks'>[]> {
  const file = findConfigFile(flags);
  for (const lane of flags.lane ?? []) selectLane(await loadConfig(file, { lane, settings: {} }), lane);
  if (flags.lane) return [...new Set(flags.lane)].map((name) => ({ name, required: true }));
  const config = await loadConfig(file);
  const { lanes } = config;
  const asked = flags.harness ? [LIVE_LANE] : [];
  const required = [...lanes.keys(), ...asked];
  const shown = new Set([...required, ...listOptionalLanes(config)]);
  return [...shown].map((name) => ({ name, required: required.includes(name) }));
}

function printSection(terminal: Terminal, { name, required, checks }: Section): void {
  terminal.line(['bold', name], ['dim', required ? '' : ' (optional, since the config does not name it)']);
  for (const { name: what, note = '', problem } of checks) {
    const text = problem ? describeProblem(problem).replaceAll('\n', `\n${' '.repeat(14)}`) : note;
    terminal.line(
      problem ? (required ? ['red', '  ✗ '] : ['yellow', '  ! ']) : ['green', '  ✓ '],
      `${what.padEnd(12)}${text}`,
    );
  }
  terminal.line();
}

/** `platform-e2e doctor`. Returns the exit code. */
export async function runDoctor(flags: DoctorFlags): Promise<number> {
  const terminal = Terminal.for(flags);
  const opened = await openTempRoot().catch((error: unknown) => error as Error);
  await using tempRoot = opened instanceof Error ? undefined : opened;
  const sections: Section[] = [];
  const add = (section: Section): void => {
    sections.push(section);
    printSection(terminal, section);
  };

  let lanes: Omit<Section, 'checks'>[] = [];
  const config = await look('config', async () =>
    list((lanes = await listLanes(flags)).map(({ name }) => name)),
  );
  const general = [...(await checkMachine(opened)), ...(config.problem ? [config] : [])];
  add({ name: 'general', required: true, checks: general });
  for (const lane of lanes) {
    const harness = lane.name === LIVE_LANE ? flags.harness : undefined;
    const laneFlags = { config: flags.config, demo: flags.demo, lane: lane.name, harness };
    add({ ...lane, checks: await checkLane(laneFlags, tempRoot) });
  }

  const deciding = sections.flatMap(({ required, checks }) => (required ? checks : []));
  const problems = deciding.flatMap(({ problem }) => problem ?? []);
  const worst = problems.some(({ kind }) => kind === 'usage') ? 'usage' : 'blocked';
  const verdict = problems.length > 0 ? worst : 'passed';
  const ready = sections
    .slice(1)
    .flatMap(({ name, checks }) => (checks.some(({ problem }) => problem) ? [] : [name]));
  const first = { ...flags, lane: ready[0] === DEFAULT_LANE ? undefined : ready[0] };
  const next = os.commandLine([...selfCommand(), 'run', ...typedFlags(first, 'demo', 'config', 'lane')]);
  if (verdict === 'passed') terminal.line(['green', 'READY'], ` for ${list(ready)}. Next: ${next}`);
  else terminal.line(['yellow', 'BLOCKED'], ` by ${count(problems.length, 'problem')}`);
  if (flags.json) printJson({ schemaVersion: 1, verdict, sections });
  return EXIT_CODES[verdict];
}
