import { z } from 'zod';
import { toProblem } from './errors.ts';
import { problemSchema } from './problem.ts';
import { CHECK_IDS, CHECKS, type CheckId } from './checks.ts';

export const checkResultSchema = z.object({
  /** The check's id, such as `journal.valid`. */
  id: z.enum(CHECK_IDS),
  /** How long it took. */
  durationMs: z.number(),
  /** What was seen, in a few words, when the check held. */
  note: z.string().optional(),
  /** What was noticed without failing the check. */
  warnings: z.array(z.string()).optional(),
  /** Further data for the evidence of the check's stage. */
  facts: z.record(z.string(), z.unknown()).optional(),
  /** The UIs that were looked at. */
  surfaces: z.array(z.string()).optional(),
  /** Why the check does not apply to those UIs. Such a result does not count as a run of the check. */
  notApplicable: z.string().optional(),
  /** Why the check failed. It is absent if the check held. */
  problem: problemSchema.optional(),
  /** True if the test goes on after this failure. */
  soft: z.boolean().optional(),
});

/** The outcome of one check. */
export type CheckResult = z.infer<typeof checkResultSchema>;
export type Attach = (name: string, text: string) => Promise<void>;

export const momentSchema = z.object({
  kind: z.enum(['event', 'frame', 'screenshot']),
  /** Milliseconds since the epoch. */
  at: z.number(),
  label: z.string(),
  /** Text to show on request. For a screenshot, the JPEG in base64. */
  detail: z.string().optional(),
  /** The file that it was read from. */
  file: z.string().optional(),
});

/** Something that happened at one time, for the report's time axis. */
export type Moment = z.infer<typeof momentSchema>;

/** How drivers report, without knowing whether a Playwright test or a command is listening. */
export interface Tracer {
  step<T>(title: string, body: (attach: Attach) => Promise<T>): Promise<T>;
  record(result: CheckResult): void;
  moment?(moment: Moment): void;
}

export const silentTracer: Tracer = {
  step: (_title, body) => body(() => Promise.resolve()),
  record: () => undefined,
};

/** Runs `body` as a check: a report step whose outcome is recorded under a stable id. */
export function check<T>(
  tracer: Tracer,
  id: CheckId,
  body: (attach: Attach) => Promise<T> | T,
  describe: (value: T) => Pick<CheckResult, 'note' | 'facts' | 'warnings' | 'surfaces'> = () => ({}),
): Promise<T> {
  return tracer.step(`${id}: ${CHECKS[id]}`, async (attach) => {
    const started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    try {
      const value = await body(attach);
      tracer.record({ id, durationMs: elapsed(), ...describe(value) });
      return value;
    } catch (error) {
      tracer.record({ id, durationMs: elapsed(), problem: toProblem(error) });
      throw error;
    }
  });
}
