// The source of schemas/evidence.schema.json. Version 1 only ever gains fields, so each new one is optional.
import { z } from 'zod';
import { STAGES } from '../core/checks.ts';
import { problemSchema } from '../core/problem.ts';
import { knownDefectSchema } from './known-defects/schema.ts';
import { locationSchema } from './log.ts';

const status = z.enum(['passed', 'failed', 'blocked', 'known', 'not-applicable', 'not-run']);
const milliseconds = z.number().nonnegative();
const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const checkId = z.string().describe('The stable id of a check, such as "journal.valid".');

const packageSchema = z.object({
  name: z.string(),
  version: z.string(),
  commit: z.string().nullish().describe('The commit that it was packed from.'),
  dirty: z.boolean().nullish().describe('Whether the checkout differed from that commit.'),
  digest: z.string().optional().describe('Of its files as they were packed.'),
  integrity: z.string().optional().describe("npm's integrity string of its tarball."),
  from: z
    .string()
    .optional()
    .describe('The ready-made tarball that it came from, if not from the workspace.'),
});

const stageSchema = z
  .looseObject({
    name: z.enum(STAGES),
    status,
    durationMs: milliseconds.describe('The time spent in its checks, over all tests.'),
    budget: z.object({ limitMs: milliseconds, gating: z.boolean(), exceeded: z.boolean() }).optional(),
    checks: z.array(
      z.object({
        id: checkId,
        status,
        runs: z.number().nonnegative(),
        reason: z.string().optional().describe('Why it does not apply.'),
      }),
    ),
    warnings: z.array(z.string()),
    mode: z.string().optional().describe('install: the form of the install.'),
    cache: z.string().optional().describe('install: "off", "miss" or "hit".'),
    origin: z.object({ url: z.string().optional(), logs: z.array(z.string()) }).optional(),
    packages: z.array(packageSchema).optional(),
    upgradeFrom: z
      .object({ source: z.string(), packages: z.array(packageSchema.pick({ name: true, version: true })) })
      .optional()
      .describe('install: where the old version came from, and its entry packages.'),
    via: z.string().optional().describe('dispatch: what started the agent.'),
    agent: z.string().optional().describe('dispatch: "mock", or the id of a harness.'),
    blindSpot: z.string().nullish().describe('teardown: what this OS cannot detect.'),
    scannedFor: z.array(z.string()).optional().describe('teardown: the names of the secrets.'),
  })
  .describe("Further fields are facts that the stage's checks reported.");

const failureSchema = problemSchema.required({ class: true }).extend({
  stage: z.enum(STAGES).optional(),
  check: checkId.optional(),
  test: z.string().optional().describe('The title of the test.'),
  location: locationSchema.optional().describe("Where a test of the user's own failed."),
  overBudget: z.boolean().optional().describe('Its stage took longer than a gating budget allows.'),
  stale: z.enum(['expired', 'fixed']).optional().describe('It is about entries of the known defects.'),
  reproduce: z.string().optional().describe('A command that runs it again.'),
});

const defectSchema = z.object(knownDefectSchema.shape).meta({ id: 'knownDefect' });

export const evidenceSchema = z
  .object({
    schemaVersion: z.literal(1),
    verdict: z.enum(['passed', 'failed', 'blocked']),
    command: z.enum(['run', 'smoke', 'playwright']).describe('"playwright" when the reporter wrote it.'),
    lane: z.string(),
    laneId: z
      .string()
      .optional()
      .describe("What the ledger calls the run, where that is not the lane's name."),
    platform: z.string(),
    dispatchMode: z.string().optional(),
    harness: z.string().optional().describe('The id of the real harness, in a live lane.'),
    rehearsal: z.boolean().describe('Something real was replaced by a stand-in.'),
    partial: z.boolean().describe('Tests were selected, so the verdict covers only those.'),
    playwrightArgs: z.array(z.string()),
    shards: z.number().positive().optional().describe('How many shards "gate merge" made it of.'),
    startedAt: z.string().regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/),
    durationMs: milliseconds,
    ci: z.object({ runId: z.string(), event: z.string() }).optional(),
    host: z.object({ os: z.string(), arch: z.string(), node: z.string() }),
    versions: z
      .object({
        platformE2e: z.string(),
        playwright: z.string().optional(),
        node: z.string(),
        npm: z.string().optional(),
        browser: z.string().optional(),
      })
      .optional(),
    digests: z
      .object({
        config: digest.optional().describe("Of the config file's bytes."),
        packages: digest
          .optional()
          .describe('Of one line "NAME@VERSION INTEGRITY" for each package, sorted.'),
      })
      .optional(),
    stages: z.array(stageSchema),
    tests: z.array(
      z.object({
        title: z.string(),
        status: z.enum(['passed', 'failed', 'known', 'skipped']),
        durationMs: milliseconds,
      }),
    ),
    failures: z.array(failureSchema).describe('Those that are not on record, in order of occurrence.'),
    known: z
      .array(
        failureSchema.extend({
          defect: defectSchema,
          stopped: z.boolean().describe('Its test may have ended before its last line.'),
        }),
      )
      .optional()
      .describe('The failures that are on record, once for each entry that they match.'),
    knownDefects: z
      .object({
        file: z.string(),
        expired: z.array(defectSchema),
        fixed: z.array(defectSchema).describe('Entries whose test ran, and no longer fails that way.'),
        unjudged: z.array(defectSchema).describe('Entries of this lane that the run did not cover.'),
        added: z.number().optional().describe('How many entries --adopt added.'),
        removed: z.number().optional().describe('How many it removed.'),
      })
      .optional(),
    cause: z.number().nonnegative().optional().describe('The index in failures of the one to read first.'),
  })
  .meta({ title: 'platform-e2e evidence', description: 'What one run of a lane observed, and its verdict.' });

export type Evidence = z.infer<typeof evidenceSchema>;
export type StoredStage = Evidence['stages'][number];
export type StoredFailure = Evidence['failures'][number];
export type KnownFailure = NonNullable<Evidence['known']>[number];
