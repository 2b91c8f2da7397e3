// A sleep is a wait that only the passing of real time ends.
import type { Node, Program, WhileStatement } from '@babel/types';
import {
  boundName,
  readImports,
  isCall,
  isFunction,
  dottedName,
  loadedModule,
  walk,
  type Call,
} from './repo/syntax.ts';

export interface CallSite {
  node: Call;
  name: string;
  parents: Node[];
}

interface Sleep {
  node: Node;
  /** The delay, where the call has one. */
  delay?: Node;
  how: string;
}

const TIMER = /^((globalThis|global|window|self|timers)\.)?setTimeout$/;
const PROMISED =
  /^(node:)?timers\/promises#(default\.)?(setTimeout|scheduler\.wait)$|^(node:)?timers#(default\.)?promises\.setTimeout$/;
const FAKES = /\.(useFakeTimers|timers\.enable|clock\.install)$|^FakeTimers\.install$/;
const HELPER = /(^|\.)(sleep|delay|pause|wait)(Ms|For|Sync)?$/;
const RUNNER_SLEEP = /\.waitForTimeout$|^Bun\.sleep|^browser\.pause$/;
const CLOCK = /^(Date|performance)\.now$/;
const RACE = /^Promise\.(race|any)$/;

const within = (outer: Node, inner: Node): boolean =>
  (outer.start ?? 0) <= (inner.start ?? 0) && (inner.end ?? 0) <= (outer.end ?? 0);

function mentions(node: Node, name: string): number {
  let found = 0;
  walk(node, (inner) => void (found += Number(inner.type === 'Identifier' && inner.name === name)));
  return found;
}

/** Whether timers are fake at a call: by the last switch before it in its own functions, or else by a hook. */
function isFaked({ node, parents }: CallSite, switches: CallSite[]): boolean {
  const own: CallSite[] = [];
  const hooks: CallSite[] = [];
  for (const site of switches) {
    const index = site.parents.findLastIndex(isFunction);
    const caller = site.parents[index - 1];
    const inHook = isCall(caller) && /\bbefore(Each|All)?$/.test(dottedName(caller));
    const scope = inHook ? site.parents.slice(0, index).findLast(isFunction) : site.parents[index];
    if (scope && !parents.includes(scope)) continue;
    if (inHook) hooks.push(site);
    else if ((site.node.start ?? 0) < (node.start ?? 0)) own.push(site);
  }
  const depth = (site: CallSite): number => site.parents.filter(isFunction).length;
  const innermost = [...hooks, ...own].sort((a, b) => depth(a) - depth(b)).at(-1);
  return FAKES.test(innermost?.name ?? '');
}

const promisifiesTimer = (node: Node): boolean =>
  isCall(node) &&
  dottedName(node).endsWith('promisify') &&
  node.arguments.some((arg) => TIMER.test(dottedName(arg)));

/** A `while` that does nothing but compare. */
function isIdle({ test, body }: WhileStatement): boolean {
  const empty = body.type === 'EmptyStatement' || (body.type === 'BlockStatement' && body.body.length === 0);
  return empty && test.type === 'BinaryExpression';
}

export function findSleeps(program: Program, sites: CallSite[], isNumber: (node?: Node) => boolean): Sleep[] {
  const imports = readImports(program);
  const switches = sites.filter(
    ({ name }) => FAKES.test(name) || /\.(useRealTimers|timers\.reset)$/.test(name),
  );
  const races = sites.filter(({ name }) => RACE.test(name));
  const cleared = sites.filter(({ name }) => name.endsWith('clearTimeout'));
  const origin = (name: string): string => name.replace(/^[^.]+/, (head) => imports.get(head) ?? head);

  /** A wait in a race with something else is a deadline. */
  const isRaced = (node: Node, parents: Node[]): boolean => {
    const holder = parents.findLastIndex((parent) => !isCall(parent) && parent.type !== 'MemberExpression');
    const name = boundName(node, parents[holder]);
    const direct = (race: CallSite): boolean =>
      within(race.node, node) && parents.at(-1)?.type !== 'AwaitExpression';
    return races.some((race) => direct(race) || (name !== '' && mentions(race.node, name) > 0));
  };

  /** What a bare timer holds up: the promise or the test that only its callback ends. */
  function heldUp({ node, parents }: CallSite): Node | undefined {
    const [callback] = node.arguments;
    const handle = boundName(node, parents.at(-1));
    if (!callback) return undefined;
    // Promise.withResolvers(), whose `resolve` is named only here and, as key and value, where it is made.
    const around = parents.findLast(isFunction) ?? program;
    const made = sites.some((site) => site.name === 'Promise.withResolvers' && within(around, site.node));
    if (made && dottedName(callback) === 'resolve' && mentions(around, 'resolve') <= 3) return node;
    for (const [index, scope] of [...parents.entries()].reverse()) {
      const parent = parents[index - 1];
      if (!isFunction(scope) || !scope.params[0]) continue;
      const ends = dottedName(scope.params[0]);
      const promised = parent?.type === 'NewExpression' && dottedName(parent.callee) === 'Promise';
      const uses = mentions(callback, ends);
      if (uses === 0 || (!promised && ends !== 'done')) continue;
      const undone =
        handle && cleared.some((site) => within(scope, site.node) && mentions(site.node, handle) > 0);
      // If something else can end the wait, the timer is its deadline.
      if (undone || mentions(scope.body, ends) > uses) return undefined;
      // `() => done(error)` is a deadline too.
      const body = isFunction(callback) ? callback.body : undefined;
      if (ends === 'done' && isCall(body) && body.arguments.length > 0) return undefined;
      return promised ? parent : node;
    }
    return undefined;
  }

  const promisified = sites
    .filter(({ node }) => promisifiesTimer(node))
    .map(({ node, parents }) => boundName(node, parents.at(-1)));

  /** Whether a call gives a promise that a timer settles: that of `timers/promises`, or of an imported helper. */
  function isTimerPromise({ node: { callee, arguments: args }, name, parents }: CallSite): boolean {
    const inline =
      callee.type === 'MemberExpression'
        ? `${loadedModule(callee.object) ?? ''}#${dottedName(callee.property)}`
        : '';
    if (PROMISED.test(origin(name)) || PROMISED.test(inline)) return true;
    if (promisifiesTimer(callee) || promisified.includes(name)) return true;
    if (origin(name) === name || !HELPER.test(name)) return false;
    // A "wait" may be for anything, but a "sleep" is for a time, whatever it is given.
    const awaited = parents.at(-1)?.type === 'AwaitExpression';
    return isNumber(args[0]) || (awaited && /(^|\.)(sleep|delay)(Ms)?$/.test(name));
  }

  const isReal = (site: CallSite, wait: Node = site.node, parents = site.parents): boolean =>
    !isRaced(wait, parents) && !isFaked(site, switches);
  const sleeps: Sleep[] = [];
  const helpers = new Map<string, { delay?: Node; index: number }>();

  /** A function that is nothing but a sleep counts at each call, so that one more call is one more finding. */
  function addTimer(site: CallSite, delay: Node): void {
    const wait = heldUp(site);
    if (!wait) return;
    const outer = wait === site.node ? site.parents : site.parents.slice(0, site.parents.indexOf(wait));
    const depth = outer.findLastIndex(isFunction);
    const holder = outer[depth];
    const only =
      isFunction(holder) &&
      (holder.body.type !== 'BlockStatement' || holder.body.body.length === 1) &&
      !outer.slice(depth).some(({ type }) => /^(While|For|If)/.test(type));
    const helper = only ? boundName(holder, outer[depth - 1]) : '';
    if (only && helper && sites.some((other) => other.name === helper)) {
      const index = holder.params.findIndex(
        (param) => dottedName(param.type === 'AssignmentPattern' ? param.left : param) === dottedName(delay),
      );
      const param = holder.params[index];
      helpers.set(helper, { index, delay: param?.type === 'AssignmentPattern' ? param.right : delay });
    } else if (isReal(site, wait, outer)) sleeps.push({ node: site.node, delay, how: 'setTimeout' });
  }

  for (const site of sites) {
    const { node, name, parents } = site;
    const [first, second, , fourth] = node.arguments;
    if (RUNNER_SLEEP.test(name) || (name === 'cy.wait' && isNumber(first))) {
      if (!isRaced(node, parents)) sleeps.push({ node, delay: first, how: name });
    } else if (name === 'Atomics.wait' && fourth) sleeps.push({ node, delay: fourth, how: name });
    else if (isTimerPromise(site)) {
      // A timer that can be aborted is a deadline.
      const aborts = node.arguments.some((arg) => mentions(arg, 'signal') > 0);
      if (first && !aborts && isReal(site)) sleeps.push({ node, delay: first, how: name });
    } else if (TIMER.test(name) && second) addTimer(site, second);
  }
  for (const site of sites) {
    const { node, name, parents } = site;
    const helper = helpers.get(name);
    if (helper && isReal(site))
      sleeps.push({ node, delay: node.arguments[helper.index] ?? helper.delay, how: name });
    const loop = CLOCK.test(name) && parents.findLast((parent) => parent.type === 'WhileStatement');
    if (loop && isIdle(loop)) sleeps.push({ node, how: 'a busy loop' });
  }
  return sleeps;
}
