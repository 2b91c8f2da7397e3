import { z } from 'zod';
import { definitionFault, updateFault } from '../acp/schema.ts';
import { innerPath } from '../../core/fields.ts';

export const stopReasonSchema = z.enum([
  'end_turn',
  'max_tokens',
  'max_turn_requests',
  'refusal',
  'cancelled',
]);

/** An object that the protocol's own schema judges. */
export function protocolObject(
  fault: (value: unknown) => string | undefined,
): z.ZodType<Record<string, unknown>> {
  return z.record(z.string(), z.unknown()).superRefine((value, context) => {
    const message = fault(value);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

export const updateSchema = protocolObject(updateFault);
const count = z.number().int().nonnegative();
const exitCode = count.max(255);

const plainSteps = [
  z.strictObject({ type: z.literal('say'), text: z.string() }),
  z.strictObject({ type: z.literal('think'), text: z.string() }),
  z.strictObject({ type: z.literal('update'), update: updateSchema }),
  z.strictObject({ type: z.literal('save'), file: innerPath, content: z.string() }),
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
  z.strictObject({ type: z.literal('raw'), text: z.string(), repeat: count.max(2 ** 26).default(1) }),
  z.strictObject({ type: z.literal('cut'), code: exitCode.default(1) }),
  z.strictObject({ type: z.literal('flood'), bytes: count }),
  z.strictObject({ type: z.literal('orphan'), holdsStdout: z.boolean().default(false) }),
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
    args: z.array(z.string()).default([]),
    cwd: z.string().optional(),
    outputByteLimit: count.optional(),
    /** Kills it instead of waiting for its end. */
    kill: z.boolean().default(false),
  }),
};

const permission = z.strictObject({
  type: z.literal('permission'),
  toolCall: protocolObject((value) => definitionFault('ToolCallUpdate', value)),
  options: z
    .array(protocolObject((value) => definitionFault('PermissionOption', value)))
    .min(1)
    .optional(),
});

export type CallStep = z.infer<(typeof calls)[keyof typeof calls]> & { otherwise?: Step[] };
export type PermissionStep = z.infer<typeof permission> & { on?: Record<string, Step[] | undefined> };
export type Step = z.infer<(typeof plainSteps)[number]> | CallStep | PermissionStep;

export const stepsSchema: z.ZodType<Step[]> = z.lazy(() => {
  const otherwise = { otherwise: stepsSchema.optional() };
  const branching = permission
    .extend({ on: z.record(z.string(), stepsSchema).optional() })
    .superRefine(({ on = {}, options }, context) => {
      const known = [
        'allow',
        'reject',
        'cancelled',
        ...(options ?? []).map(({ optionId }) => String(optionId)),
      ];
      for (const key of Object.keys(on).filter((name) => !known.includes(name)))
        context.addIssue({
          code: 'custom',
          path: ['on', key],
          message: `is not among ${[...new Set(known)].join(', ')}`,
        });
    });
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
