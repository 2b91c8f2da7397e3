import { realpath } from 'node:fs/promises';
import { STAMP_FIELD } from '../../install/manifest.ts';
import { findInScope } from '../../install/proof/installed.ts';
import type { Revision } from '../../install/source/revision.ts';
import type { RunRecord } from '../../platforms/record.ts';
import type { Run, Target } from '../chain/target.ts';
import { goldenSchema, type Golden } from './golden.ts';
import { normalise } from './normalise.ts';

async function listPlaces(target: Target): Promise<[string, string][]> {
  const { project, home, tmp, scratch } = target.sandbox;
  const { prefix, modules } = target.installation;
  // Of two with the same folder, the first gives the name.
  const given = Object.entries({ project, runs: target.runsDir, home, tmp, scratch, prefix, modules });
  // A platform may tell a folder by its real path, as under /private on macOS.
  const real = given.map(async ([name, dir]): Promise<[string, string]> => [
    name,
    await realpath(dir).catch(() => dir),
  ]);
  return [...given, ...(await Promise.all(real))];
}

/** A run as a golden would hold it. */
export async function capture({ id, target }: Run, journal: RunRecord): Promise<Golden> {
  const agent = target.turns
    .filter(({ runId }) => runId === id)
    // Gates are how a test steers the mock.
    .map(({ receipts }) => receipts.flatMap(({ type, ...data }) => (type === 'gate' ? [] : { type, data })));
  const events = (journal.events ?? []).map(({ type, data = {} }) => ({ type, data }));
  const effects = (journal.tasks ?? []).map((task) => task.id);
  const otherRuns = target.runs.map((other) => other.id);
  return goldenSchema.parse(
    normalise(
      { schemaVersion: 1, state: journal.state, journal: events, agent, output: journal.output },
      { run: id, effects, otherRuns, places: await listPlaces(target) },
    ),
  );
}

/** Of what is installed, which need not be what is checked out. */
export function installedRevision({ config, installation }: Target): Revision {
  const copies = findInScope(installation.modules, config);
  const { manifest } = copies.find((copy) => copy.name === config.packages[0]) ?? {};
  const stamp = manifest?.[STAMP_FIELD];
  return {
    commit: stamp?.commit ?? installation.commit ?? null,
    dirty: stamp?.dirty ?? false,
  };
}
