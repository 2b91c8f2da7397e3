import { z } from 'zod';
import { STAGES, type Stage } from '../core/checks.ts';
import { UsageError } from '../core/errors.ts';

/** What a stage works on. */
const STANDS_ON: Partial<Record<Stage, Stage>> = { dispatch: 'create', journal: 'create', ui: 'journal' };

export const stagesSchema = z
  .array(z.enum(STAGES))
  .superRefine((stages, context) => {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    if (!stages.includes('install') || !stages.includes('teardown'))
      refuse('must have "install" and "teardown", which every lane goes through');
    for (const stage of stages) {
      const base = STANDS_ON[stage];
      if (base && !stages.includes(base)) refuse(`"${stage}" needs "${base}"`);
    }
  })
  .default([...STAGES]);

interface Staged {
  stages: readonly Stage[];
}

/** Undefined when the platform has them all. */
export function whyWithout({ stages }: Staged, ...needed: readonly Stage[]): string | undefined {
  const lacking = needed.filter((stage) => !stages.includes(stage));
  return lacking.length ? `"stages" in the config leaves out ${lacking.join(', ')}` : undefined;
}

/** `what` starts a sentence. */
export function requireStage(platform: Staged, stage: Stage, what: string): void {
  if (platform.stages.includes(stage)) return;
  throw new UsageError(
    `${what} needs the stage "${stage}", which "stages" in the config leaves out.`,
    `Do without it, or add "${stage}" to "stages".`,
  );
}
