// The cases that `explore` has saved, as tests of a lane.
import { whyLacking } from '../config/needs.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Blocked, CheckFailure } from '../core/errors.ts';
import { check, type Tracer } from '../core/tracer.ts';
import { describeFailure } from '../explore/finding.ts';
import { replayCase } from '../explore/replay.ts';
import { listSavedCases, readSavedCase } from '../explore/saved-case.ts';
import { Worker } from '../explore/worker.ts';
import type { Installation } from '../install/installation.ts';
import type { Lane } from './shared-install.ts';
import { listUsableConstructs, openSubject } from './subject.ts';

/** Refuses a bad file before anything is installed. */
export async function requireSavedCases(config: LaneConfig): Promise<void> {
  const { replay } = config.explore;
  for (const file of replay && !whyLacking(config, 'runs') ? listSavedCases(replay) : [])
    await readSavedCase(file, listUsableConstructs(config));
}

export function checkSavedCase(
  lane: Lane,
  installation: Installation,
  tracer: Tracer,
  file: string,
): Promise<void> {
  return check(
    tracer,
    'dispatch.saved-case',
    async (attach) => {
      const subject = openSubject(lane, installation, tracer);
      const saved = await readSavedCase(file, subject.constructs);
      // A sandbox of its own, since stage 6 would judge the files that a crash leaves.
      const { failure, doubt } = await replayCase(new Worker(subject, await subject.createSandbox()), saved);
      if (doubt && !failure) throw new Blocked(doubt, 'Run it again, or search anew with "explore".');
      if (!failure) return;
      await attach('commands', failure.script ?? '');
      const { expected, seen } = failure.violation;
      throw new CheckFailure(describeFailure(failure), { expected, seen });
    },
    () => ({ note: 'its defect does not show' }),
  );
}
