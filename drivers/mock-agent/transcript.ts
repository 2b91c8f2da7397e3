import { z } from 'zod';
import { readJsonInput } from '../support/json.ts';
import { fixtureFile } from '../support/own-files.ts';

const stepSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('say'), text: z.string() }),
  z.strictObject({ type: z.literal('think'), text: z.string() }),
  z.strictObject({ type: z.literal('gate'), name: z.string().min(1) }),
  z.strictObject({ type: z.literal('exit'), code: z.number().int().min(0).max(255) }),
]);

const transcriptSchema = z.strictObject({
  schemaVersion: z.literal(1),
  description: z.string().optional(),
  turns: z
    .array(
      z.strictObject({
        steps: z.array(stepSchema),
        stopReason: z
          .enum(['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled'])
          .default('end_turn'),
      }),
    )
    .min(1, 'needs a turn'),
});

export type Transcript = z.infer<typeof transcriptSchema>;

const DEFAULT_TRANSCRIPT: Transcript = {
  schemaVersion: 1,
  turns: [{ steps: [{ type: 'say', text: 'Hello from the mock agent.' }], stopReason: 'end_turn' }],
};

export async function readTranscript(file?: string): Promise<Transcript> {
  return file === undefined ? DEFAULT_TRANSCRIPT : readJsonInput(file, transcriptSchema);
}

export async function transcriptFile(nameOrPath?: string): Promise<string | undefined> {
  return nameOrPath === undefined ? undefined : fixtureFile('transcripts', nameOrPath, '.json');
}
