// From a workflow's jobs and steps down to the shell text that they run.
import { posix } from 'node:path';
import { UsageError } from '../../../../drivers/core/errors.ts';
import { readDocument, where, type Document } from '../repo/documents.ts';
import { absolute, isUnknown, isWithin, relative, resolve, ROOT, shown, UNKNOWN } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';
import { startRoute } from './commands.ts';
import { interpolate, resolveValue, runsIf, toText, type Contexts } from './expressions.ts';
import { doubted, lenient, mayRun, type Route, type Trace } from './route.ts';
import { runShell } from './shell.ts';
import { actionSchema, MATRIX_LIMIT, matrixRows, ordinaryRuns, pathFilter } from './workflow-files.ts';
import type { Inputs, Job, Start, Step, Workflow, Workflows } from './workflow-files.ts';

interface Scope {
  workflows: Workflows;
  route: Route;
  contexts: Contexts;
  ordinary: object[];
  defaults?: Partial<Pick<Step, 'shell' | 'working-directory'>>;
}

/** The scope inside a job or a step, or nothing if it does not run. `watched` if a later step reads its outcome. */
function inside(scope: Scope, unit: Job | Step, watched = false): Scope | undefined {
  const env = { ...scope.route.env };
  for (const [name, value] of Object.entries(unit.env))
    env[name] = toText(resolveValue(value, { ...scope.contexts, env: scope.route.env }));
  const contexts = { ...scope.contexts, env };
  let route = { ...scope.route, env };
  const runs = runsIf(unit.if, contexts, scope.ordinary);
  if (runs === false) return undefined;
  if (runs !== true) route = doubted(route, runs);
  const tolerated = resolveValue(unit['continue-on-error'] ?? unit.with.continue_on_error ?? false, contexts);
  if (tolerated === undefined) route = doubted(route, 'its continue-on-error is known only at run time');
  else if (tolerated && tolerated !== 'false')
    route = watched
      ? doubted(route, 'its failure is left to a later step')
      : lenient(route, 'it has continue-on-error');
  return { ...scope, route, contexts };
}

function resolveInputs(declared: Inputs, given: Record<string, unknown>, contexts: Contexts): Contexts {
  const defaults = Object.entries(declared ?? {}).map(([name, one]) => [name, one?.default ?? null] as const);
  const all = [...defaults, ...Object.entries(given)];
  return Object.fromEntries(all.map(([name, value]) => [name, resolveValue(value, contexts)]));
}

/** Of the actions of others, only those are read that wrap a command, for a retry or a display. */
function useRemoteAction({ route, contexts }: Scope, step: Step, uses: string): void {
  const command = step.with.run ?? step.with.command;
  const cwd = resolve('.', interpolate(toText(step.with['working-directory'] ?? '.'), contexts));
  if (typeof command === 'string') runShell({ ...route, cwd }, interpolate(command, contexts), 'e');
  else if (uses.startsWith('cypress-io/')) route.trace.run({ ...route, cwd }, ['cypress', 'run']);
}

function useLocalAction(scope: Scope, step: Step, uses: string): void {
  const { route, contexts } = scope;
  const dir = resolve('.', uses);
  if (route.through.includes(dir)) return;
  const [action] = ['action.yml', 'action.yaml'].flatMap(
    (name) => readDocument(route.repo.root, posix.join(dir, name), actionSchema) ?? [],
  );
  if (!action) {
    mayRun(route, `the action ${shown(uses)} is not in the repository`, ['.']);
    return;
  }
  const { inputs: declared, runs } = action.value;
  if (runs.main) route.trace.run(route, ['node', posix.join(dir, runs.main)]);
  const given = Object.entries(resolveInputs(declared, step.with, contexts));
  // An action's inputs are always text.
  const inputs = Object.fromEntries(given.map(([name, value]) => [name, toText(value)]));
  const github = { ...(contexts.github as object), action_path: absolute(dir) };
  const env = { ...route.env, GITHUB_ACTION_PATH: absolute(dir) };
  const inner = { ...route, env, through: [...route.through, dir] };
  const own = { ...scope, defaults: {}, route: inner, contexts: { ...contexts, inputs, github } };
  runSteps(own, runs.steps ?? [], action, ['runs']);
}

/** Only a step that names bash gets pipefail. PowerShell and cmd go on after a program fails. */
function shellOptions(shell: string, run: string): string {
  if (/^(pwsh|powershell|cmd)\b/.test(shell)) return /LASTEXITCODE|PSNativeCommand/i.test(run) ? 'ep' : 'p';
  if (!shell.includes('{0}')) return shell === 'bash' ? 'ep' : 'e';
  return (/ -[a-z]*e|errexit/.test(shell) ? 'e' : '') + (shell.includes('pipefail') ? 'p' : '');
}

/** A job that has other code in its folder tests that code. */
function checkedOut({ route, contexts }: Scope, own: Step | undefined, all: Step[]): Route {
  const replaces = (step: Step): boolean => !step.with.path && !toText(step.with.repository).includes('${{');
  if (!own && all.some((step) => step.uses && replaces(step)))
    return lenient(route, 'the job checks out another repository');
  const ofBase = resolveValue('${{ github.event_name }}', contexts) === 'pull_request_target';
  if (ofBase && own && !own.with.ref && all.length === 1)
    return lenient(route, 'pull_request_target checks out the base, not the PR');
  return route;
}

function runSteps(outer: Scope, steps: Step[], document: Document<unknown>, keys: string[]): void {
  const checkouts = steps.filter((step) =>
    /^actions\/checkout@|\bpr checkout\b|\bgit checkout\b/.test(step.uses ?? step.run ?? ''),
  );
  const own = checkouts.find((step) => step.uses && !step.with.repository);
  const checkout = resolve('.', toText(own?.with.path ?? '.'));
  const job = { ...checkedOut(outer, own, checkouts), env: { ...outer.route.env } };
  for (const [index, step] of steps.entries()) {
    const at = document.at(...keys, 'steps', index, step.uses ? 'uses' : 'run');
    const watched = typeof step.id === 'string' && JSON.stringify(steps).includes(`steps.${step.id}.outcome`);
    const scope = inside({ ...outer, route: { ...job, step: at, at } }, step, watched);
    if (!scope) continue;
    const { route, contexts, defaults } = scope;
    if (step.uses) (step.uses.startsWith('./') ? useLocalAction : useRemoteAction)(scope, step, step.uses);
    const shell = interpolate(step.shell ?? defaults?.shell ?? '', contexts);
    if (!step.run || /^(python|node|ruby|perl)/.test(shell)) continue;
    const folder = step['working-directory'] ?? defaults?.['working-directory'] ?? '.';
    const cwd = resolve('.', interpolate(folder, contexts));
    const inRepo = isWithin(checkout, cwd) && !isUnknown(cwd) ? relative(checkout, cwd) || '.' : cwd;
    runShell({ ...route, cwd: inRepo }, interpolate(step.run, contexts), shellOptions(shell, step.run));
    for (const [, name = ''] of step.run.matchAll(/(\w+)=.*>>.*GITHUB_ENV/g)) job.env[name] = UNKNOWN;
  }
}

function runJobs(outer: Scope, workflow: Workflow): void {
  const { jobs, env, defaults } = workflow.value;
  const top = inside(outer, { env, with: {} }) ?? outer;
  /** Of a job and of all that it needs. */
  const conditions = (id: string, path: string[]): (boolean | string)[] => {
    const job = jobs[id];
    if (!job || path.includes(id)) return [];
    const regardless = /\b(always|cancelled|failure)\(/.test(toText(job.if ?? ''));
    const needs = regardless ? [] : (job.needs ?? []);
    const needed = needs.flatMap((need) => conditions(need, [...path, id]));
    return [runsIf(job.if, top.contexts, top.ordinary), ...needed];
  };
  for (const [id, job] of Object.entries(jobs)) {
    const all = conditions(id, []);
    const doubt = top.route.doubt ?? all.find((one) => typeof one === 'string');
    const rows = all.includes(false) ? [] : matrixRows(job.strategy.matrix, top.contexts);
    if (rows.length > MATRIX_LIMIT)
      throw new UsageError(
        `${where(workflow.at('jobs', id, 'strategy', 'matrix'))}: the matrix of "${id}" has more than ${MATRIX_LIMIT} jobs, which is GitHub's limit.`,
      );
    for (const matrix of rows) {
      const at = workflow.at('jobs', id, 'uses');
      const route = { ...top.route, step: at, at, doubt };
      const scope = inside({ ...top, route, contexts: { ...top.contexts, matrix } }, job);
      if (!scope) continue;
      if (job.uses) useWorkflow(scope, job, job.uses);
      const windows = /windows/i.test(interpolate(toText(job['runs-on']), scope.contexts));
      const run = { shell: windows ? 'pwsh' : '', ...defaults?.run, ...job.defaults?.run };
      runSteps({ ...scope, defaults: run }, job.steps ?? [], workflow, ['jobs', id]);
    }
  }
}

function useWorkflow(scope: Scope, job: Job, uses: string): void {
  const { route, contexts } = scope;
  const file = resolve('.', uses);
  const called = scope.workflows.get(file);
  if (!called) {
    mayRun(route, `the workflow ${uses} is not in the repository`, ['.']);
    return;
  }
  if (route.through.includes(file)) return;
  const inputs = resolveInputs(called.value.on.workflow_call?.inputs, job.with, contexts);
  // A called workflow gets none of its caller's variables.
  const inner = { ...route, env: runnerEnv(contexts), through: [...route.through, file] };
  runJobs({ ...scope, route: inner, contexts: { github: contexts.github, inputs } }, called);
}

const runnerEnv = (contexts: Contexts): Record<string, string> => ({
  CI: 'true',
  GITHUB_ACTIONS: 'true',
  GITHUB_WORKSPACE: ROOT,
  GITHUB_EVENT_NAME: interpolate('${{ github.event_name }}', contexts),
  GITHUB_REF: interpolate('${{ github.ref }}', contexts),
});

export function followWorkflow(repo: Repo, workflows: Workflows, start: Start): Trace {
  const { file, workflow, event } = start;
  const inputs = resolveInputs(workflow.value.on[event]?.inputs, {}, {});
  // A required input has no default, and is whatever the person types.
  for (const [name, input] of Object.entries(workflow.value.on[event]?.inputs ?? {}))
    if (input?.required && input.default === undefined) inputs[name] = undefined;
  const ref = event === 'pull_request' ? { ref: 'refs/pull/1/merge', ref_name: '1/merge' } : {};
  const github = { event_name: event, workspace: ROOT, ...ref };
  const env = runnerEnv({ github });
  const route = { ...startRoute(repo, workflow.at()), env, through: [file], triggeredBy: pathFilter(start) };
  runJobs({ workflows, route, contexts: { github, inputs }, ordinary: ordinaryRuns(start) }, workflow);
  return route.trace;
}
