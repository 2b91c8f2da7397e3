import { z } from 'zod';
import { text } from '../core/fields.ts';
import { harnessSchema } from './harnesses/harness-schema.ts';
import { HARNESSES } from './harnesses/presets.ts';

const ALIASES: Record<string, string | undefined> = { claude: 'claude-code' };

/** The id of a preset, or a preset of the user's own. */
const harnessChoice = z
  .custom<string | z.input<typeof harnessSchema>>()
  .transform((given, context) => {
    if (typeof given !== 'string') return given;
    const preset = HARNESSES.find(({ id }) => id === (ALIASES[given] ?? given));
    if (preset) return preset;
    context.addIssue({
      code: 'custom',
      message: `"${given}" is not among ${HARNESSES.map(({ id }) => id).join(', ')}`,
    });
    return z.NEVER;
  })
  .pipe(harnessSchema);

export const agentSchema = z.strictObject({
  /** A real coding agent: the id of a shipped harness, or a preset of your own. Without one, the mock agent is used. */
  harness: harnessChoice.optional(),
  /** A transcript that the mock agent plays for every turn, in place of those that the tests name. */
  transcript: text.optional(),
  /** A command that stores a refreshed login, which it gets on stdin. It runs in the config's folder. */
  storeLogin: z.tuple([text], z.string()).optional(),
  /** The address of the scripted model. `--rehearse` sets it. */
  rehearsalUrl: z.url().optional(),
});

export type AgentSettings = z.output<typeof agentSchema>;
