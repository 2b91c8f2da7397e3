// The build turns this schema into JSON Schema, for the quick check. That knows no refinements, so each has a `meta`
// that is at least as strict. What the quick check refuses is judged by this schema itself.
import { z } from 'zod';
import { innerPath } from '../../core/fields.ts';
import { objectFault, type ProtocolObject } from '../acp/schema.ts';

export const stopReasonSchema = z.enum([
  'end_turn',
  'max_tokens',
  'max_turn_requests',
  'refusal',
  'cancelled',
]);

/** An object that the protocol's own schema judges. */
function protocolObject(name: ProtocolObject): z.ZodType<Record<string, unknown>> {
  return z
    .record(z.string(), z.unknown())
    .superRefine((value, context) => {
      const message = objectFault(name, value);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .meta({ allOf: [{ $ref: name }] });
}

const ANSWERS = ['allow', 'reject', 'cancelled'];
const updateSchema = protocolObject('SessionUpdate');
const savedFile = innerPath.meta({ not: { pattern: String.raw`^[/\\]|:|\.\.` } });
const count = z.number().int().nonnegative();
const exitCode = count.max(255);

const plainSteps = [
  z.strictObject({ type: z.literal('say'), text: z.string() }),
  z.strictObject({ type: z.literal('think'), text: z.string() }),
  z.strictObject({ type: z.literal('update'), update: updateSchema }),
  z.strictObject({ type: z.literal('save'), file: savedFile, content: z.string() }),
  z.strictObject({ type: z.literal('gate'), name: z.string().min(1) }),
  z.strictObject({ type: z.literal('stop'), reason: stopReasonSchema }),
  z.strictObject({
    type: z.literal('error'),
    code: z.number().int(),
    message: z.string(),
    data: z.json().optional(),
  }),
  z.strictObject({ type: z.literal('exit'), code: exitCode }),
  z.strictObject({ type: z.literal('hang') }),
  z.strictObject({ type: z.literal('ignore'), what: z.enum(['cancel', 'SIGTERM', 'eof']) }),
  z.strictObject({ type: z.literal('raw'), text: z.string(), repeat: count.max(2 ** 26).optional() }),
  z.strictObject({ type: z.literal('cut'), code: exitCode.optional() }),
  z.strictObject({ type: z.literal('flood'), bytes: count }),
  z.strictObject({ type: z.literal('orphan'), holdsStdout: z.boolean().optional() }),
] as const;

const calls = {
  read: z.strictObject({
    type: z.literal('read'),
    path: z.string(),
    line: count.optional(),
    limit: count.optional(),
  }),
  write: z.strictObject({ type: z.literal('write'), path: z.string(), content: z.string() }),
  terminal: z.strictObject({
    type: z.literal('terminal'),
    command: z.string().min(1),
    args: z.array(z.string()).optional(),
    cwd: z.string().optional(),
    outputByteLimit: count.optional(),
    /** Kills it instead of waiting for its end. */
    kill: z.boolean().optional(),
  }),
};

const permission = z.strictObject({
  type: z.literal('permission'),
  toolCall: protocolObject('ToolCallUpdate'),
  options: z.array(protocolObject('PermissionOption')).min(1).optional(),
});

export type CallStep = z.infer<(typeof calls)[keyof typeof calls]> & { otherwise?: Step[] };
export type PermissionStep = z.infer<typeof permission> & { on?: Record<string, Step[] | undefined> };
export type Step = z.infer<(typeof plainSteps)[number]> | CallStep | PermissionStep;

const stepsSchema: z.ZodType<Step[]> = z.lazy(() => {
  const otherwise = { otherwise: stepsSchema.optional() };
  const branching = permission
    .extend({ on: z.record(z.string(), stepsSchema).optional() })
    .superRefine(({ on = {}, options = [] }, context) => {
      const known = [...new Set([...ANSWERS, ...options.map(({ optionId }) => String(optionId))])];
      for (const key of Object.keys(on).filter((name) => !known.includes(name)))
        context.addIssue({ code: 'custom', path: ['on', key], message: `is not among ${known.join(', ')}` });
    })
    .meta({ allOf: [{ properties: { on: { propertyNames: { enum: ANSWERS } } } }] });
  return z.array(
    z.discriminatedUnion('type', [
      ...plainSteps,
      calls.read.extend(otherwise),
      calls.write.extend(otherwise),
      calls.terminal.extend(otherwise),
      branching,
    ]),
  );
});

const turnSchema = z.strictObject({
  steps: stepsSchema,
  stopReason: stopReasonSchema.optional(),
  /** Played in place of the remaining steps. */
  onCancel: stepsSchema.optional(),
});
export type TurnScript = z.infer<typeof turnSchema>;

const turnsSchema = z.array(turnSchema).min(1, 'needs a turn');
const savedSchema = z.strictObject({ history: z.array(updateSchema), turns: z.array(turnSchema).optional() });

/** It fills in no default, since the quick check would not. */
export const transcriptSchema = z
  .strictObject({
    schemaVersion: z.literal(1),
    description: z.string().optional(),
    /** With any of these, a session needs `authenticate` first. */
    authMethods: z.array(z.strictObject({ id: z.string().min(1), name: z.string() })).optional(),
    modes: protocolObject('SessionModeState').optional(),
    /** For every new session that `sessions` has no entry for. */
    turns: turnsSchema.optional(),
    /** For the first new sessions, in order. */
    sessions: z.array(z.strictObject({ turns: turnsSchema })).optional(),
    /** Earlier sessions that can be loaded, by id. */
    saved: z.record(z.string(), savedSchema).optional(),
  })
  .refine(
    ({ turns, sessions = [], saved = {} }) => turns ?? sessions.length + Object.keys(saved).length > 0,
    {
      path: ['turns'],
      error: 'is needed, unless there are sessions',
    },
  )
  .meta({ allOf: [{ required: ['turns'] }] });

export type Transcript = z.infer<typeof transcriptSchema>;
