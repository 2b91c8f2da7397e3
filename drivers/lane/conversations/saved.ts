// Reads a saved conversation, and holds it again.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { UsageError } from '../../core/errors.ts';
import { decodeText, parseJson, readJsonInput } from '../../core/json.ts';
import type { Installation } from '../../install/installation.ts';
import type { Lane } from '../shared-install.ts';
import { listNeeds, savedConversationSchema, type Abilities, type SavedConversation } from './case.ts';
import { Host, type Breach } from './hold.ts';
import { TRIES } from './search.ts';

/** Tells it from a saved case of a run. Playwright declares tests without waiting, so this cannot wait either. */
export function isSavedConversation(file: string): boolean {
  const parsed = parseJson(decodeText(readFileSync(file)), z.looseObject({}));
  return parsed.ok && 'conversation' in parsed.value;
}

/** Refuses a conversation that needs what the driver cannot do. */
export async function readSavedConversation(file: string, can?: Abilities): Promise<SavedConversation> {
  const saved = await readJsonInput(file, savedConversationSchema);
  const lacking = can && listNeeds(saved.conversation).find((name) => !can[name]);
  if (!lacking) return saved;
  throw new UsageError(
    `${file} needs "${lacking}", which the driver lacks or notApplicable turns off.`,
    'Remove the case, or give the driver what it lacks.',
  );
}

export async function replayConversation(
  lane: Lane,
  installation: Installation,
  { conversation, intermittent }: SavedConversation,
): Promise<Breach | undefined> {
  await using host = new Host(lane, installation);
  let breach: Breach | undefined;
  for (let left = intermittent ? 2 * TRIES : 1; left > 0 && !breach; left--)
    breach = await host.hold(conversation);
  return breach;
}
