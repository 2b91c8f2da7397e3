// From a workflow's jobs and steps down to the shell text that they run.
import { posix } from 'node:path';
import { runCommand } from './commands.ts';
import { ordinaryRuns, runsIf } from './conditions.ts';
import { readDocument, type Document } from './documents.ts';
import { interpolate, toText, valueOf, type Contexts } from './expressions.ts';
import { mayRun } from './opaque.ts';
import { absolute, isUnknown, isWithin, relative, resolve, ROOT, shown, UNKNOWN } from './paths.ts';
import { doubted, lenient, type Route, type Trace } from './reach.ts';
import { runShell } from './shell.ts';
import {
  actionSchema,
  matrixRows,
  pathFilter,
  type Inputs,
  type Job,
  type Start,
  type Step,
  type Workflow,
  type Workflows,
} from './workflow-files.ts';

interface Scope {
  trace: Trace;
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
    env[name] = toText(valueOf(value, { ...scope.contexts, env: scope.route.env }));
  const contexts = { ...scope.contexts, env };
  let route = { ...scope.route, env };
  const runs = runsIf(unit.if, contexts, scope.ordinary);
  if (runs === false) return undefined;
  if (runs !== true) route = doubted(route, runs);
  const tolerated = valueOf(unit['continue-on-error'] ?? unit.with.continue_on_error ?? false, contexts);
  if (tolerated === undefined) route = doubted(route, 'its continue-on-error is known only at run time');
  else if (tolerated && tolerated !== 'false')
    route = watched
      ? doubted(route, 'its failure is left to a later step')
      : lenient(route, 'it has continue-on-error');
  return { ...scope, route, contexts };
}

function inputsOf(declared: Inputs, given: Record<string, unknown>, contexts: Contexts): Contexts {
  const defaults = Object.entries(declared ?? {}).map(
    ([name, input]) => [name, input?.default ?? null] as const,
  );
  const all = [...defaults, ...Object.entries(given)];
  return Object.fromEntries(all.map(([name, value]) => [name, valueOf(value, contexts)]));
}

function useAction(scope: Scope, step: Step, uses: string): void {
  const { trace, route, contexts } = scope;
  if (!uses.startsWith('./')) {
    // Actions that wrap a command, for a retry or a display.
    const command = step.with.run ?? step.with.command;
    const cwd = resolve('.', interpolate(toText(step.with['working-directory'] ?? '.'), contexts));
    if (typeof command === 'string') runShell(trace, { ...route, cwd }, interpolate(command, contexts), 'e');
    else if (uses.startsWith('cypress-io/')) runCommand(trace, { ...route, cwd }, ['cypress', 'run']);
    return;
  }
  const dir = resolve('.', uses);
  if (route.through.includes(dir)) return;
  const [action] = ['action.yml', 'action.yaml'].flatMap(
    (name) => readDocument(trace.repo.root, posix.join(dir, name), actionSchema) ?? [],
  );
  if (!action) {
    mayRun(trace, route, `the action ${shown(uses)} is not in the repository`, ['.']);
    return;
  }
  const { inputs, runs } = action.value;
  const given = Object.entries(inputsOf(inputs, step.with, contexts));
  if (runs.main) runCommand(trace, route, ['node', posix.join(dir, runs.main)]);
  const inner = {
    ...scope,
    defaults: {},
    route: {
      ...route,
      through: [...route.through, dir],
      env: { ...route.env, GITHUB_ACTION_PATH: absolute(dir) },
    },
    contexts: {
      ...contexts,
      // An action's inputs are always text.
      inputs: Object.fromEntries(given.map(([name, value]) => [name, toText(value)])),
      github: { ...(contexts.github as object), action_path: absolute(dir) },
    },
  };
  runSteps(inner, runs.steps ?? [], action, ['runs']);
}

/** Only a step that names bash gets pipefail. PowerShell and cmd go on after a program fails. */
function optionsOf(shell: string, run: string): string {
  if (/^(pwsh|powershell|cmd)\b/.test(shell)) return /LASTEXITCODE|PSNativeCommand/i.test(run) ? 'ep' : 'p';
  if (!shell.includes('{0}')) return shell === 'bash' ? 'ep' : 'e';
  return (/ -[a-z]*e|errexit/.test(shell) ? 'e' : '') + (shell.includes('pipefail') ? 'p' : '');
}

/** A job that has other code in its folder tests that code. */
function checkedOut({ route, contexts }: Scope, own: Step | undefined, all: Step[]): Route {
  if (
    !own &&
    all.some((step) => step.uses && !step.with.path && !toText(step.with.repository).includes('${{'))
  )
    return lenient(route, 'the job checks out another repository');
  const ofBase =
    own && !own.with.ref && valueOf('${{ github.event_name }}', contexts) === 'pull_request_target';
  return ofBase && all.length === 1
    ? lenient(route, 'pull_request_target checks out the base, not the PR')
    : route;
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
    const { trace, route, contexts, defaults } = scope;
    if (step.uses) useAction(scope, step, step.uses);
    const shell = interpolate(step.shell ?? defaults?.shell ?? '', contexts);
    if (!step.run || /^(python|node|ruby|perl)/.test(shell)) continue;
    const folder = step['working-directory'] ?? defaults?.['working-directory'] ?? '.';
    const cwd = resolve('.', interpolate(folder, contexts));
    const inRepo = isWithin(checkout, cwd) && !isUnknown(cwd) ? relative(checkout, cwd) || '.' : cwd;
    runShell(trace, { ...route, cwd: inRepo }, interpolate(step.run, contexts), optionsOf(shell, step.run));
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
    return [
      runsIf(job.if, top.contexts, top.ordinary),
      ...needs.flatMap((need) => conditions(need, [...path, id])),
    ];
  };
  for (const [id, job] of Object.entries(jobs)) {
    const all = conditions(id, []);
    const doubt = top.route.doubt ?? all.find((one) => typeof one === 'string');
    for (const matrix of all.includes(false) ? [] : matrixRows(job.strategy.matrix, top.contexts)) {
      const at = workflow.at('jobs', id, 'uses');
      const route = { ...top.route, step: at, at, doubt };
      const scope = inside({ ...top, route, contexts: { ...top.contexts, matrix } }, job);
      if (!scope) continue;
      if (job.uses) useWorkflow(scope, job, job.uses);
      const windows = /windows/i.test(interpolate(toText(job['runs-on']), scope.contexts));
      runSteps(
        { ...scope, defaults: { shell: windows ? 'pwsh' : '', ...defaults?.run, ...job.defaults?.run } },
        job.steps ?? [],
        workflow,
        ['jobs', id],
      );
    }
  }
}

function useWorkflow(scope: Scope, job: Job, uses: string): void {
  const { trace, route, contexts } = scope;
  const file = resolve('.', uses);
  const called = scope.workflows.get(file);
  if (!called) {
    mayRun(trace, route, `the workflow ${uses} is not in the repository`, ['.']);
    return;
  }
  if (route.through.includes(file)) return;
  const inputs = inputsOf(called.value.on.workflow_call?.inputs, job.with, contexts);
  // A called workflow gets none of its caller's variables.
  const inner = { ...route, env: runnerEnv(contexts), through: [...route.through, file] };
  runJobs({ ...scope, route: inner, contexts: { github: contexts.github, inputs } }, called);
}

const runnerEnv = (contexts: Contexts): Record<string, string> => ({
  ...{ GITHUB_WORKSPACE: ROOT, CI: 'true', GITHUB_ACTIONS: 'true' },
  GITHUB_EVENT_NAME: interpolate('${{ github.event_name }}', contexts),
  GITHUB_REF: interpolate('${{ github.ref }}', contexts),
});

export function followWorkflow(trace: Trace, workflows: Workflows, start: Start): void {
  const { file, workflow, event } = start;
  const inputs = inputsOf(workflow.value.on[event]?.inputs, {}, {});
  // A required input has no default, and is whatever the person types.
  for (const [name, input] of Object.entries(workflow.value.on[event]?.inputs ?? {}))
    if (input?.required && input.default === undefined) inputs[name] = undefined;
  const ref = event === 'pull_request' ? { ref: 'refs/pull/1/merge', ref_name: '1/merge' } : {};
  const github = { event_name: event, workspace: ROOT, ...ref };
  const at = workflow.at();
  const route = {
    step: at,
    at,
    cwd: '.',
    env: runnerEnv({ github }),
    through: [file],
    triggeredBy: pathFilter(start),
  };
  runJobs({ trace, workflows, route, contexts: { github, inputs }, ordinary: ordinaryRuns(start) }, workflow);
}
