import path from 'node:path';
import { check } from '../../core/tracer.ts';
import { UsageError } from '../../core/errors.ts';
import { readTextIfPresent } from '../../core/json.ts';
import { fixtureFile } from '../../core/own-files.ts';
import type { Target } from './cli.ts';
import { commandsOf } from './commands-of.ts';
import type { Run } from './run.ts';

export interface CreateOptions {
  inputs?: unknown;
}

async function placeProcess({ sandbox }: Target, process: string): Promise<string> {
  const file = await fixtureFile('processes', process, '.js');
  const source = await readTextIfPresent(file);
  if (source === undefined) throw new UsageError(`${file}: no such process file.`);
  return sandbox.writeProjectFile(`${path.parse(file).name}.mjs`, source);
}

/** Stage 2. For the default commands, `process` is a shipped process, or the path of a module that exports `process`. */
export async function createRun(
  target: Target,
  process: string,
  { inputs = {} }: CreateOptions = {},
): Promise<Run> {
  // Before the check, since a wrong name is the test's mistake.
  const placed = target.config.orchestrator?.commands ? undefined : await placeProcess(target, process);
  const entry = async (): Promise<string> => placed ?? placeProcess(target, process);
  const run = await check(
    target.sandbox.tracer,
    'create.run',
    async () => ({ ...(await commandsOf(target).create(target, { process, inputs, entry })), target }),
    ({ id }) => ({ note: `created ${path.parse(process).name} as ${id}` }),
  );
  target.runs.push(run);
  return run;
}
