import { z } from 'zod';
import { definitionFault } from '../acp/schema.ts';
import { readJsonInput } from '../../core/json.ts';
import { fixtureFile } from '../../core/own-files.ts';
import { protocolObject, stepsSchema, stopReasonSchema, updateSchema } from './steps.ts';

const turnSchema = z.strictObject({
  steps: stepsSchema,
  stopReason: stopReasonSchema.default('end_turn'),
  /** Played in place of the remaining steps. */
  onCancel: stepsSchema.optional(),
});
export type TurnScript = z.infer<typeof turnSchema>;

const turnsSchema = z.array(turnSchema).min(1, 'needs a turn');

export const transcriptSchema = z
  .strictObject({
    schemaVersion: z.literal(1),
    description: z.string().optional(),
    /** With any of these, a session needs `authenticate` first. */
    authMethods: z.array(z.strictObject({ id: z.string().min(1), name: z.string() })).default([]),
    modes: protocolObject((value) => definitionFault('SessionModeState', value)).optional(),
    /** For every new session that `sessions` has no entry for. */
    turns: turnsSchema.optional(),
    /** For the first new sessions, in order. */
    sessions: z.array(z.strictObject({ turns: turnsSchema })).default([]),
    /** Earlier sessions that can be loaded, by id. */
    saved: z
      .record(
        z.string(),
        z.strictObject({ history: z.array(updateSchema), turns: z.array(turnSchema).default([]) }),
      )
      .default({}),
  })
  .refine(
    ({ turns, sessions, saved }) => turns !== undefined || sessions.length + Object.keys(saved).length > 0,
    {
      path: ['turns'],
      error: 'is needed, unless there are sessions',
    },
  );

export type Transcript = z.infer<typeof transcriptSchema>;
export type TranscriptInput = z.input<typeof transcriptSchema>;

const DEFAULT_TRANSCRIPT = {
  schemaVersion: 1,
  turns: [{ steps: [{ type: 'say', text: 'Hello from the mock agent.' }] }],
};

export async function readTranscript(file?: string): Promise<Transcript> {
  return file === undefined
    ? transcriptSchema.parse(DEFAULT_TRANSCRIPT)
    : readJsonInput(file, transcriptSchema);
}

export async function transcriptFile(nameOrPath?: string): Promise<string | undefined> {
  return nameOrPath === undefined ? undefined : fixtureFile('transcripts', nameOrPath, '.json');
}
