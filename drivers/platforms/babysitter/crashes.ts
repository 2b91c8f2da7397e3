// What a crash of the orchestrator leaves in a run's folder.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { CheckFailure } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { Cli } from '../cli.ts';
import type { Platform } from '../driver.ts';
import { CACHE_FILE } from './journal/tail.ts';

const LAST_WORDS = 'The test kills this iteration.';
const KILL = `(await import('node:fs')).writeSync(2, '${LAST_WORDS}');
globalThis.process.kill(globalThis.process.pid, 'SIGKILL');
`;

const metadataSchema = z.object({ entrypoint: z.object({ importPath: z.string() }) });

/** The process file does the killing, so it comes while the iteration holds whatever it locks. */
async function killIteration(cli: Cli, bin: string, dir: string): Promise<void> {
  const metadata = parseJson(await readFile(path.join(dir, 'run.json'), 'utf8'), metadataSchema);
  if (!metadata.ok) throw new CheckFailure(`run.json names no process file: ${metadata.why}.`);
  const file = path.resolve(dir, metadata.value.entrypoint.importPath);
  const source = await readFile(file, 'utf8');
  await writeFile(file, KILL + source);
  const { stderr } = await cli
    .run(bin, ['run:iterate', dir, '--json'])
    .finally(() => writeFile(file, source));
  if (!stderr.includes(LAST_WORDS))
    throw new CheckFailure('run:iterate could not be killed, since it did not load the process file.', {
      seen: stderr,
    });
}

export function babysitterCrashes(cli: Cli, bin: string): NonNullable<Platform['crashes']> {
  return {
    'an iteration that was killed': ({ dir }) => killIteration(cli, bin, dir),
    async 'a state cache that was half written'({ dir }) {
      const file = path.join(dir, CACHE_FILE);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, '{ "journalHead": { "se');
    },
  };
}
