import { posix } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../../../drivers/core/errors.ts';
import { readDocument, type Document } from '../repo/documents.ts';
import { isUnknown, matcher, type FileTest } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';
import { resolveValue, toText, type Contexts } from './expressions.ts';
import { stripMessages } from './shell.ts';

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.union([text.transform((one) => [one]), z.array(text)]);
// A whole map may be given as one expression.
const values = z.record(z.string(), z.unknown()).catch({});
const inputs = z.record(z.string(), z.looseObject({ default: z.unknown().optional() }).nullable()).nullish();
const runDefaults = z.looseObject({ shell: text.nullish(), 'working-directory': text.nullish() });
const scope = z.looseObject({
  env: values,
  defaults: z.looseObject({ run: runDefaults.nullish() }).nullish(),
});
const unit = {
  if: z.unknown().optional(),
  'continue-on-error': z.unknown().optional(),
  uses: text.nullish(),
  with: values,
};
const stepSchema = runDefaults.extend({ ...unit, env: values, run: text.nullish() });
const jobSchema = scope.extend({
  ...unit,
  needs: texts.nullish(),
  strategy: values,
  steps: z.array(stepSchema).nullish(),
});
const triggerSchema = z.looseObject({
  types: texts.nullish(),
  tags: texts.nullish(),
  workflows: texts.nullish(),
  paths: texts.nullish(),
  'paths-ignore': texts.nullish(),
  inputs,
});
const toEventMap = (on: unknown): unknown =>
  typeof on === 'string' || Array.isArray(on)
    ? Object.fromEntries([on].flat().map((event) => [String(event), {}]))
    : (on ?? {});
const toTrigger = (trigger: unknown): unknown => (Array.isArray(trigger) ? {} : (trigger ?? {}));
const workflowSchema = scope.extend({
  name: text.nullish(),
  on: z.preprocess(toEventMap, z.record(z.string(), z.preprocess(toTrigger, triggerSchema))),
  jobs: z.record(z.string(), jobSchema).default({}),
});
export const actionSchema = z.looseObject({
  inputs,
  runs: z.looseObject({ main: text.nullish(), steps: z.array(stepSchema).nullish() }),
});

export type Step = z.infer<typeof stepSchema>;
export type Job = z.infer<typeof jobSchema>;
export type Inputs = z.infer<typeof inputs>;
export type Workflow = Document<z.infer<typeof workflowSchema>>;
export type Workflows = Map<string, Workflow>;

export const GATES = ['pr', 'release'] as const;
export type Gate = (typeof GATES)[number];
export const GATE_NAMES = { pr: 'PR', release: 'release' };

const FOLDER = '.github/workflows';

export function readWorkflows({ root, files }: Repo): Workflows {
  const workflows: Workflows = new Map();
  for (const file of files) {
    if (posix.dirname(file) !== FOLDER || !/\.ya?ml$/.test(file)) continue;
    const workflow = readDocument(root, file, workflowSchema);
    if (workflow) workflows.set(file, workflow);
  }
  return workflows;
}

/** A workflow, as one event starts it. */
export interface Start {
  file: string;
  workflow: Workflow;
  event: string;
}

const PR_EVENT = /^(pull_request(_target)?|merge_group)$/;
const RELEASE_NAME = /^((npm|create)[-_ ])?(release|publish)\b|^(deploy|cd)$/i;
const PUBLISHES =
  /^[^#\n]*\b((npm|pnpm|yarn|lerna|changeset)( -\S+)* publish|semantic-release|gh release create)\b(?!.*--dry-run)/m;
const RELEASE_ACTION = /^(changesets\/action|JS-DevTools\/npm-publish|[\w-]+\/release-please-action)@/i;

/** By itself, or through a script of the root that it names. */
function isPublishing(run: string, scripts: Record<string, string>): boolean {
  const calls = stripMessages(run).matchAll(/\b(?:npm run|pnpm|yarn)(?: run)? ([\w:-]+)(?!.*--dry-run)/g);
  const own = [...calls].map(([, name = '']) => (Object.hasOwn(scripts, name) && scripts[name]) || '');
  return [run, ...own].some((text) => PUBLISHES.test(stripMessages(text)));
}

function findEvents(gate: Gate, file: string, { on, name, jobs }: Workflow['value'], repo: Repo): string[] {
  const events = Object.keys(on);
  if (gate === 'pr') {
    const onPush = (type: string): boolean => /^(synchronize|checks_requested)$/.test(type);
    return events.filter((event) => PR_EVENT.test(event) && (on[event]?.types?.some(onPush) ?? true));
  }
  const named = [posix.parse(file).name, name ?? ''].some((title) => RELEASE_NAME.test(title));
  const { scripts } = repo.owner('.').manifest;
  const publishes = Object.values(jobs)
    .flatMap(({ steps }) => steps ?? [])
    .some(({ run, uses }) => isPublishing(run ?? '', scripts) || RELEASE_ACTION.test(uses ?? ''));
  // "release-check.yml" on pull requests tries a release out, and makes none.
  const releases = publishes || (named && !events.some((event) => PR_EVENT.test(event)));
  const found = events.filter(
    (event) =>
      event === 'release' ||
      (on[event]?.tags?.some((tag) => !tag.startsWith('!')) ?? false) ||
      (releases && !PR_EVENT.test(event) && event !== 'workflow_call'),
  );
  // What runs only when started by hand does not gate the release that starts by itself.
  return found.length > 1 ? found.filter((event) => event !== 'workflow_dispatch') : found;
}

/** `chosen` names the workflows of the gate, in place of what their triggers suggest. */
export function findStarts(
  repo: Repo,
  workflows: Workflows,
  gate: Gate,
  chosen?: readonly string[],
): Start[] {
  const files = chosen?.map((given) => {
    const file = `${FOLDER}/${posix.basename(given.replaceAll('\\', '/'))}`;
    const workflow = workflows.get(file);
    if (!workflow) throw new UsageError(`The ${GATE_NAMES[gate]} workflow "${given}" is not in ${FOLDER}.`);
    return [file, workflow] as const;
  });
  const found = (files ?? [...workflows]).flatMap(([file, workflow]) => {
    const fitting = findEvents(gate, file, workflow.value, repo);
    const events = chosen && fitting.length === 0 ? Object.keys(workflow.value.on) : fitting;
    return events.map((event) => ({ file, workflow, event }));
  });

  // A release that waits for another workflow to succeed is gated by that one too.
  const awaited = found
    .filter(({ workflow: { value } }) => /workflow_run\.conclusion/.test(JSON.stringify(value.jobs)))
    .flatMap(({ workflow, event }) => workflow.value.on[event]?.workflows ?? []);
  const before = [...workflows].filter(
    ([, { value }]) => value.on.push && awaited.includes(value.name ?? ''),
  );
  return [...found, ...before.map(([file, workflow]) => ({ file, workflow, event: 'push' }))];
}

export function pathFilter({ workflow, event }: Start): FileTest | undefined {
  const { paths, 'paths-ignore': ignored, tags } = workflow.value.on[event] ?? {};
  // GitHub applies no path filter to a tag.
  if (tags || !(paths ?? ignored)) return undefined;
  // Its "**.js" crosses folders.
  const globs = (paths ?? ignored ?? []).map((glob) => glob.replace(/\*\*(?=[^/])/g, '**/*'));
  const matches = matcher(globs);
  return paths ? matches : (file) => !matches(file);
}

/** What `github` holds in an ordinary run: a push to anybody's open PR, or a tag of each pattern. */
export function ordinaryRuns({ workflow, event }: Start): object[] {
  if (!event.startsWith('pull_request')) {
    const tags = workflow.value.on[event]?.tags?.filter((tag) => !tag.startsWith('!')) ?? [];
    return tags.map((tag) => ({ ref_type: 'tag', ref: `refs/tags/${tag.replace(/\*+|\[.*?\]\+?/g, '1')}` }));
  }
  const [login, ref] = ['somebody', 'topic'];
  const pull_request = { merged: false, title: '', body: '', labels: [], user: { login }, head: { ref } };
  const absent = { inputs: null, schedule: null, head_commit: null, label: null };
  return [{ actor: login, head_ref: ref, event: { action: 'synchronize', pull_request, ...absent } }];
}

type Row = Record<string, unknown>;
const isRow = (value: unknown): value is Row => typeof value === 'object' && value !== null;
const agrees = (whole: unknown, part: unknown): boolean =>
  isRow(whole) && isRow(part)
    ? Object.keys(part).every((key) => agrees(whole[key], part[key]))
    : whole === part;

export const MATRIX_LIMIT = 256;

/** Stops once there are more than GitHub allows. */
function combine(axes: [string, unknown][], excluded: Row[], row: Row = {}, rows: Row[] = []): Row[] {
  const [axis, ...rest] = axes;
  const isDecided = (part: Row): boolean => axes.every(([key]) => !(key in part));
  if (rows.length > MATRIX_LIMIT || excluded.some((part) => isDecided(part) && agrees(row, part)))
    return rows;
  if (!axis) rows.push(row);
  else for (const option of [axis[1]].flat()) combine(rest, excluded, { ...row, [axis[0]]: option }, rows);
  return rows;
}

/** The combinations of a matrix, cut off somewhere past the limit. An unknown one is `undefined`. */
export function matrixRows(given: unknown, contexts: Contexts): (Row | undefined)[] {
  const resolved = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolved);
    if (!isRow(value)) return resolveValue(value, contexts);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item)]));
  };
  const matrix = resolved(given ?? {});
  if (!isRow(matrix)) return [undefined];
  const { include, exclude, ...axes } = matrix;
  const computed = 'include' in matrix && isUnknown(toText(include));
  if (computed && !Array.isArray(include) && Object.keys(axes).length === 0) return [undefined];
  const listed = (value: unknown): Row[] => [value].flat().filter(isRow);

  const rows = Object.keys(axes).length > 0 ? combine(Object.entries(axes), listed(exclude)) : [];
  const added = listed(include).filter((extra) => {
    const fitting = rows.filter((row) =>
      Object.keys(axes).every((key) => !(key in extra) || agrees(row[key], extra[key])),
    );
    for (const row of fitting) Object.assign(row, extra);
    return fitting.length === 0;
  });
  return given ? [...rows, ...added] : [{}];
}
