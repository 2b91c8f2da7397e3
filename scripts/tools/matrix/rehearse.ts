import path from 'node:path';
import { execa } from 'execa';
import type { Harness } from '../../../drivers/agents/harnesses/harness-schema.ts';
import { HARNESSES } from '../../../drivers/agents/harnesses/presets.ts';
import { MATRIX_MODES, whyNoMode } from '../../../drivers/config/modes.ts';
import { LIVE_LANE } from '../../../drivers/config/resolve.ts';
import { requireStage } from '../../../drivers/config/stages.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { duration } from '../../../drivers/core/text.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { chooseLane, typedFlags, type ConfigFlags } from '../../lane/config-flags.ts';
import { prepareOutDir } from '../../report/out-dir.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { drawTable, judgeCells, readOutcome, type Cell } from './cells.ts';

export interface MatrixFlags extends Omit<ConfigFlags, 'lane'> {
  harness?: string[];
  dispatchMode?: string[];
  cache?: string;
  out?: string;
  json?: boolean;
}

/** The column of the live lane without a mode, in which the harness is an ACP agent. */
const ACP = 'acp';
const QUICK_TESTS = ['--grep=happy path:|plugin:'];

interface PlannedCell {
  harness: Harness;
  mode: string;
  whyNot?: string;
}

async function planCell(flags: MatrixFlags, id: string, mode: string): Promise<PlannedCell> {
  const choose = async (settings: object = {}): ReturnType<typeof chooseLane> =>
    chooseLane({ ...flags, lane: LIVE_LANE }, { agent: { harness: id }, ...settings });
  const { config } = await choose();
  requireStage(config, 'dispatch', 'The matrix');
  const [{ harness }, modes] = [config.agent, new Map(Object.entries(config.dispatch.modes))];
  const known = new Set([ACP, ...MATRIX_MODES.keys(), ...modes.keys()]);
  if (!harness || !known.has(mode))
    throw new UsageError(`--dispatch-mode: "${mode}" is not among ${[...known].join(', ')}.`);
  if (!harness.rehearsal) return { harness, mode, whyNot: 'Its preset cannot point it at a scripted model.' };
  if (mode !== ACP)
    return { harness, mode, whyNot: whyNoMode((await choose({ dispatch: modes.get(mode) })).config, mode) };
  if (config.dispatch.via === 'launcher' || config.dispatch.via === 'plugin')
    return { harness, mode, whyNot: 'The live lane of this config starts no ACP agent.' };
  return { harness, mode, whyNot: harness.command ? undefined : 'It speaks no ACP.' };
}

/** `platform-e2e matrix`. Each cell is a lane of its own, and they share one install. Returns the exit code. */
export async function rehearseMatrix(flags: MatrixFlags, playwrightArgs: string[]): Promise<number> {
  const planned: PlannedCell[] = [];
  for (const id of new Set(flags.harness ?? HARNESSES.map((preset) => preset.id)))
    for (const mode of new Set(flags.dispatchMode ?? [ACP, ...MATRIX_MODES.keys()]))
      planned.push(await planCell(flags, id, mode));

  const terminal = Terminal.for(flags);
  const folder = await prepareOutDir(flags.out, []);
  using interrupt = new Interrupt();
  await using tempRoot = await openTempRoot();
  const cells: Cell[] = [];
  for (const { harness, mode, whyNot } of planned) {
    if (whyNot) {
      cells.push({ harness: harness.id, mode, status: 'not-applicable', reason: whyNot });
      continue;
    }
    const out = path.join(folder, `${harness.id}-${mode}`);
    const args = [
      ...['run', '--rehearse', '--json', '--mode', 'verdaccio', ...typedFlags(flags, 'demo', 'config')],
      ...['--harness', harness.id, ...(mode === ACP ? [] : ['--dispatch-mode', mode])],
      ...['--cache', flags.cache ?? path.join(tempRoot.root, 'cache'), '--out', out],
      ...['--', ...(playwrightArgs.length > 0 ? playwrightArgs : QUICK_TESTS)],
    ];
    const lane = execa(process.execPath, [compiledFile('scripts/cli.js'), ...args], { reject: false });
    void interrupt.happened.then(() => lane.kill('SIGTERM'));
    const { stdout, durationMs } = await lane;
    if (interrupt.exitCode) return interrupt.exitCode;
    const outcome = readOutcome(harness, stdout);
    cells.push({ harness: harness.id, mode, ...outcome, out });
    terminal.line(['dim', `${harness.id}, ${mode}: ${outcome.status} (${duration(durationMs)})`]);
  }

  const verdict = judgeCells(cells);
  for (const line of [
    '',
    ...drawTable(cells),
    '',
    `The matrix ${verdict === 'blocked' ? 'is blocked' : verdict}. Its evidence is in ${folder}`,
  ])
    terminal.line(line);
  if (flags.json) printJson({ schemaVersion: 1, verdict, cells });
  return EXIT_CODES[verdict];
}
