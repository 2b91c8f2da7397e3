import { existsSync } from 'node:fs';
import path from 'node:path';
import { check } from '../checks/tracer.ts';
import { CheckFailure, UsageError } from '../support/errors.ts';
import { readTextIfPresent, writeJson } from '../support/json.ts';
import { fixtureFile } from '../support/own-files.ts';
import { callCli, type Target } from './cli.ts';
import * as replies from './replies.ts';
import type { Run } from './run.ts';

export interface CreateOptions {
  inputs?: unknown;
}

export function runsDirOf({ platform, sandbox }: Target): string {
  return path.join(sandbox.project, platform.layout.runsDir ?? '.');
}

/** Stage 2. `process` is the name of a shipped process, or the path of a module that exports `process`. */
export async function createRun(
  target: Target,
  process: string,
  { inputs = {} }: CreateOptions = {},
): Promise<Run> {
  const { sandbox } = target;
  const file = await fixtureFile('processes', process, '.js');
  const source = await readTextIfPresent(file);
  if (source === undefined) throw new UsageError(`${file}: no such process file.`);
  const name = path.parse(file).name;
  const entry = await sandbox.writeProjectFile(`${name}.mjs`, source);
  const inputsFile = sandbox.scratchPath('inputs.json');
  await writeJson(inputsFile, inputs);

  return check(
    sandbox.tracer,
    'create.run',
    async () => {
      const { runId, runDir } = await callCli(target, {
        // Versions differ in their default runs folder, and in what a relative one means.
        args: [
          'run:create',
          '--process-id',
          `e2e/${name}`,
          '--entry',
          `${path.basename(entry)}#process`,
          '--inputs',
          inputsFile,
          '--runs-dir',
          runsDirOf(target),
        ],
        reply: replies.created,
      });
      const dir = path.resolve(sandbox.project, runDir);
      if (!existsSync(path.join(dir, 'run.json'))) {
        throw new CheckFailure(`run:create reported the run ${runId}, but there is no run.json in ${dir}.`);
      }
      const run = { id: runId, dir, target };
      target.runs.push(run);
      return run;
    },
    (run) => ({ note: `created ${name} as ${run.id}` }),
  );
}
