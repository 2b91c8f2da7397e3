// A driver from the config. Nothing has type-checked it, so its shape and each of its results are validated.
import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { describeIssues } from '../core/text.ts';
import { callback, callOwn, methods } from '../core/user-code.ts';
import { CAPABILITIES, STOCK_PROCESSES, type Platform, type PlatformDriver } from './driver.ts';
import { CONSTRUCTS } from './program.ts';
import { eventSchema, RUN_STATES, TASK_STATUSES, taskSchema, withNumberingFaults } from './record.ts';

const declarationSchema = z.object({
  capabilities: z.array(z.enum(CAPABILITIES)),
  lacks: z.partialRecord(z.enum(CAPABILITIES), z.string()).optional(),
  processes: z.array(z.enum(STOCK_PROCESSES)).optional(),
  transient: z.array(z.string()).optional(),
  programs: z.object({ constructs: z.array(z.enum(CONSTRUCTS)), render: callback() }).optional(),
  start: callback(),
});

/** Keeps the driver as it was given, so that a class instance keeps its methods. */
export const driverSchema = z.custom<PlatformDriver>().superRefine((driver, context) => {
  const error = ({ input }: { input?: unknown }): string | undefined =>
    input === undefined ? 'is missing' : undefined;
  for (const issue of declarationSchema.safeParse(driver, { error }).error?.issues ?? [])
    context.addIssue({ code: 'custom', path: issue.path, message: issue.message });
});

const platformSchema = z.object({
  create: callback(),
  record: callback(),
  steps: methods({ iterate: true, pending: true, post: true, dispatch: false }).optional(),
  turns: methods({ isReady: false, prompt: true, cancel: false, close: false }).optional(),
  approvals: methods({ approve: true, reject: false }).optional(),
  replay: methods({ rewind: true }).optional(),
  status: callback().optional(),
  guards: z.record(z.string(), callback()).optional(),
  crashes: z.record(z.string(), callback()).optional(),
  discovery: methods({ events: true }).optional(),
  restart: callback().optional(),
  oneShot: callback().optional(),
  web: z
    .object({ url: z.url(), signInQuery: z.string().optional(), privateRoutes: callback().optional() })
    .optional(),
});

const reportSchema = z.discriminatedUnion('ok', [
  z.object({ ok: z.literal(true), text: z.string() }),
  z.object({ ok: z.literal(false), reason: z.string(), details: z.string().optional() }),
]);

const recordedTaskSchema = taskSchema.loose().extend({
  status: z.enum(TASK_STATUSES),
  error: z.string().optional(),
});

/** What each function must return, by its path in the platform. The results of the others are not used. */
export const RESULTS = {
  create: z.object({ id: z.string().min(1), dir: z.string().optional(), approval: z.string().optional() }),
  record: z
    .looseObject({
      state: z.enum(RUN_STATES),
      events: z.array(eventSchema).optional(),
      tasks: z.array(recordedTaskSchema).optional(),
      faults: z.array(z.string()).optional(),
    })
    .transform(withNumberingFaults),
  'steps.iterate': z.object({ status: z.enum(RUN_STATES).exclude(['created']), tasks: z.array(taskSchema) }),
  'steps.pending': z.array(taskSchema),
  'steps.dispatch': reportSchema.optional(),
  'turns.isReady': z.boolean(),
  'turns.prompt': reportSchema.optional(),
  oneShot: reportSchema,
  status: z.string(),
  'discovery.events': z.array(eventSchema.pick({ seq: true, type: true })),
};

const ANY_RESULT = [
  'prepare',
  'restart',
  'steps.post',
  'turns.cancel',
  'turns.close',
  'approvals.approve',
  'approvals.reject',
  'replay.rewind',
];

/** Makes each function name itself when it throws or returns the wrong shape. */
function guard<T extends object>(owner: T, prefix = ''): T {
  const results: Record<string, z.ZodType | undefined> = RESULTS;
  // Not on the owner itself, whose members a proxy may not replace once it is frozen.
  return new Proxy({} as T, {
    get(_, key) {
      const member: unknown = Reflect.get(owner, key);
      const name = prefix + String(key);
      if (typeof member !== 'function')
        return member && name !== 'guards' && CAPABILITIES.some((one) => one === name)
          ? guard(member, `${name}.`)
          : member;
      const call = (...args: unknown[]): unknown => Reflect.apply(member, owner, args);
      const result = results[name] ?? (ANY_RESULT.includes(name) ? z.unknown() : undefined);
      return result ? (...args: unknown[]) => callOwn(`driver.${name}`, result, () => call(...args)) : call;
    },
  });
}

function requireDeclared({ capabilities }: PlatformDriver, platform: Platform): void {
  const { error } = platformSchema.safeParse(platform);
  if (error) throw new UsageError(`The config's driver.start gave no platform: ${describeIssues(error)}.`);
  for (const name of CAPABILITIES) {
    const declared = capabilities.includes(name);
    const given =
      name === 'rejections' ? platform.approvals?.reject !== undefined : platform[name] !== undefined;
    if (declared === given) continue;
    throw new UsageError(
      declared
        ? `The config's driver.capabilities has "${name}", but the platform from driver.start does not.`
        : `The platform from the config's driver.start has "${name}", but driver.capabilities does not.`,
      'Give it in both, or in neither.',
    );
  }
}

export function customDriver(driver: PlatformDriver): PlatformDriver {
  const { capabilities, lacks, processes, transient, programs } = driver;
  return {
    capabilities,
    lacks,
    processes,
    transient,
    programs,
    async start(context) {
      const platform = await callOwn('driver.start', z.custom<Platform>(), () => driver.start(context));
      requireDeclared(driver, platform);
      return guard(platform);
    },
  };
}
