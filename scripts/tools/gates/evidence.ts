import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory, listTree } from '../../../drivers/core/files.ts';
import { readJsonInput } from '../../../drivers/core/json.ts';
import { evidenceSchema as reportSchema } from '../../../drivers/lane/evidence-schema.ts';
import { EVIDENCE_FILE } from '../../report/out-dir.ts';

/** What the gates read of an evidence.json. The rest is passed on as it is. */
const evidenceSchema = z.looseObject({
  schemaVersion: z.literal(1),
  lane: z.string(),
  laneId: z.string().optional(),
  ci: z.object({ runId: z.string(), event: z.string() }).optional(),
  verdict: z.enum(['passed', 'failed', 'blocked']),
  rehearsal: z.boolean(),
  partial: z.boolean(),
  playwrightArgs: z.array(z.string()),
  startedAt: z.iso.datetime(),
  durationMs: z.number(),
  stages: z.array(
    z.looseObject({
      name: z.string(),
      status: z.string(),
      durationMs: z.number(),
      checks: z.array(z.looseObject({ id: z.string(), status: z.string(), runs: z.number() })),
      packages: z.unknown().optional(),
      budget: z.object({ limitMs: z.number(), gating: z.boolean(), exceeded: z.boolean() }).optional(),
      warnings: z.array(z.string()).default([]),
    }),
  ),
  tests: z.array(z.unknown()),
  known: z.array(z.looseObject({ stage: z.string().optional(), stopped: z.boolean() })).optional(),
  knownDefects: reportSchema.shape.knownDefects,
  failures: z.array(
    z.looseObject({
      kind: z.string(),
      message: z.string(),
      class: z.string().default('red'),
      stage: z.string().optional(),
      check: z.string().optional(),
      overBudget: z.boolean().optional(),
      test: z.string().optional(),
    }),
  ),
});
export type StoredEvidence = z.output<typeof evidenceSchema>;

export function readEvidence(file: string): Promise<StoredEvidence> {
  return readJsonInput(file, evidenceSchema);
}

/** At any depth, so also a first try that a re-run has moved aside. A job that uploaded nothing leaves no folder. */
export async function findEvidence(dir: string): Promise<{ dir: string; evidence: StoredEvidence }[]> {
  if (path.basename(dir) === EVIDENCE_FILE)
    throw new UsageError(`${dir} is a file.`, 'Give the folder that holds it.');
  const entries = (await isDirectory(dir)) ? await listTree(dir) : [];
  const files = entries
    .map((one) => path.join(dir, one.path))
    .filter((file) => path.basename(file) === EVIDENCE_FILE);
  return Promise.all(
    files.map(async (file) => ({ dir: path.dirname(file), evidence: await readEvidence(file) })),
  );
}
