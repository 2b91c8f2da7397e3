import { z } from 'zod';

// What the orchestrator CLI prints with --json. Fields that the drivers do not use may come and go.

const effect = z.object({ effectId: z.string().min(1), kind: z.string(), taskDefRef: z.string() });
export type Effect = z.infer<typeof effect>;

export const created = z.object({ runId: z.string().min(1), runDir: z.string().min(1) });

export const iterated = z.object({
  status: z.enum(['waiting', 'completed', 'failed', 'halted']),
  nextActions: z.array(effect).default([]),
});

export const pendingTasks = z.object({ tasks: z.array(effect) });

export const posted = z.object({ status: z.enum(['ok', 'error']), resultRef: z.string() });

export const status = z.object({ state: z.string() });

export const events = z.object({
  events: z.array(z.object({ seq: z.number(), ulid: z.string(), type: z.string() })),
});

export const rebuilt = z.object({ metadata: z.object({ journalHead: z.object({ seq: z.number() }) }) });
