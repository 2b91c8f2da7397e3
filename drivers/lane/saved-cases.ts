// The cases that `explore` has saved, as tests of a lane.
import { whyLacking } from '../config/needs.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Blocked, CheckFailure } from '../core/errors.ts';
import { check, type Attach, type Tracer } from '../core/tracer.ts';
import { describeFailure } from '../explore/finding.ts';
import { replayCase } from '../explore/replay.ts';
import { listSavedCases, readSavedCase } from '../explore/saved-case.ts';
import { Worker } from '../explore/worker.ts';
import type { Installation } from '../install/installation.ts';
import { CONSTRUCTS } from '../platforms/program.ts';
import { findAbilities, whyNoConversations } from './conversations/abilities.ts';
import { describeConversation } from './conversations/case.ts';
import { describeBreach } from './conversations/hold.ts';
import { isSavedConversation, readSavedConversation, replayConversation } from './conversations/saved.ts';
import type { Lane } from './shared-install.ts';
import { listUsableConstructs, openSubject } from './subject.ts';

/** Refuses a bad file before anything is installed. One that is for another lane must be well formed too. */
export async function requireSavedCases(config: LaneConfig): Promise<void> {
  const { replay } = config.explore;
  for (const file of replay ? listSavedCases(replay) : [])
    if (isSavedConversation(file))
      await readSavedConversation(file, whyNoConversations(config) ? undefined : findAbilities(config));
    else await readSavedCase(file, whyLacking(config, 'runs') ? CONSTRUCTS : listUsableConstructs(config));
}

interface Replay {
  lane: Lane;
  installation: Installation;
  tracer: Tracer;
  file: string;
}

async function requireCase({ lane, installation, tracer, file }: Replay, attach: Attach): Promise<void> {
  const subject = openSubject(lane, installation, tracer);
  const saved = await readSavedCase(file, subject.constructs);
  // A sandbox of its own, since stage 6 would judge the files that a crash leaves.
  const { failure, doubt } = await replayCase(new Worker(subject, await subject.createSandbox()), saved);
  if (doubt && !failure) throw new Blocked(doubt, 'Run it again, or search anew with "explore".');
  if (!failure) return;
  await attach('commands', failure.script ?? '');
  const { expected, seen } = failure.violation;
  throw new CheckFailure(describeFailure(failure), { expected, seen });
}

async function requireConversation({ lane, installation, file }: Replay, attach: Attach): Promise<void> {
  const saved = await readSavedConversation(file, findAbilities(lane.config));
  const breach = await replayConversation(lane, installation, saved);
  if (!breach) return;
  await attach('conversation', describeConversation(saved.conversation));
  const { expected, seen } = breach;
  throw new CheckFailure(describeBreach(saved.conversation, breach), { expected, seen });
}

export function checkSavedCase(replay: Replay): Promise<void> {
  return check(
    replay.tracer,
    'dispatch.saved-case',
    (attach) => (isSavedConversation(replay.file) ? requireConversation : requireCase)(replay, attach),
    () => ({ note: 'its defect does not show' }),
  );
}
