// A sleep is a wait that only the passing of real time ends.
import type { Node, Program } from '@babel/types';
import { importsOf, isCall, isFunction, nameOf, sourceOf, walk, type Call } from './syntax.ts';

export interface CallSite {
  node: Call;
  name: string;
  parents: Node[];
}

export interface Sleep {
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
const RACE = /^Promise\.(race|any)$/;

const within = (outer: Node, inner: Node): boolean =>
  (outer.start ?? 0) <= (inner.start ?? 0) && (inner.end ?? 0) <= (outer.end ?? 0);

function mentions(node: Node, name: string): number {
  let found = 0;
  walk(node, (inner) => void (found += Number(inner.type === 'Identifier' && inner.name === name)));
  return found;
}

/** The name that a function or a value is bound to. */
function boundName(node: Node, parent?: Node): string {
  if (node.type === 'FunctionDeclaration' && node.id) return node.id.name;
  if (parent?.type === 'AssignmentExpression') return nameOf(parent.left);
  return parent?.type === 'VariableDeclarator' ? nameOf(parent.id) : '';
}

/** Whether timers are fake at a call: by the last switch before it in its own functions, or else by a hook. */
function isFaked({ node, parents }: CallSite, switches: CallSite[]): boolean {
  const own: CallSite[] = [];
  const hooks: CallSite[] = [];
  for (const site of switches) {
    const index = site.parents.findLastIndex(isFunction);
    const caller = site.parents[index - 1];
    const inHook = isCall(caller) && /\bbefore(Each|All)?$/.test(nameOf(caller));
    const scope = inHook ? site.parents.slice(0, index).findLast(isFunction) : site.parents[index];
    if (scope && !parents.includes(scope)) continue;
    if (inHook) hooks.push(site);
    else if ((site.node.start ?? 0) < (node.start ?? 0)) own.push(site);
  }
  const byDepth = (sites: CallSite[]): CallSite[] =>
    sites.toSorted((a, b) => a.parents.filter(isFunction).length - b.parents.filter(isFunction).length);
  return FAKES.test(byDepth([...hooks, ...own]).at(-1)?.name ?? '');
}

export function findSleeps(program: Program, sites: CallSite[], isNumber: (node?: Node) => boolean): Sleep[] {
  const imports = importsOf(program);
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
    if (made && nameOf(callback) === 'resolve' && mentions(around, 'resolve') <= 3) return node;
    for (const [index, scope] of [...parents.entries()].reverse()) {
      const parent = parents[index - 1];
      if (!isFunction(scope) || !scope.params[0]) continue;
      const ends = nameOf(scope.params[0]);
      const promised = parent?.type === 'NewExpression' && nameOf(parent.callee) === 'Promise';
      const uses = mentions(callback, ends);
      if (uses === 0 || (!promised && ends !== 'done')) continue;
      const undone =
        handle && cleared.some((site) => within(scope, site.node) && mentions(site.node, handle) > 0);
      // If something else can end the wait, the timer is its deadline.
      if (undone || mentions(scope.body, ends) > uses) return undefined;
      if (
        ends === 'done' &&
        isFunction(callback) &&
        callback.body.type !== 'BlockStatement' &&
        isCall(callback.body) &&
        callback.body.arguments.length > 0
      )
        return undefined;
      return promised ? parent : node;
    }
    return undefined;
  }

  const promisified = sites
    .filter(
      ({ name, node }) => name.endsWith('promisify') && node.arguments.some((arg) => TIMER.test(nameOf(arg))),
    )
    .map(({ node, parents }) => boundName(node, parents.at(-1)));
  const sleeps: Sleep[] = [];
  const helpers = new Map<string, { delay?: Node; index: number }>();
  for (const site of sites) {
    const { node, name, parents } = site;
    const [first, second, , fourth] = node.arguments;
    const { callee } = node;
    const inline =
      callee.type === 'MemberExpression' ? `${sourceOf(callee.object) ?? ''}#${nameOf(callee.property)}` : '';
    const promised =
      PROMISED.test(origin(name)) ||
      PROMISED.test(inline) ||
      (isCall(callee) &&
        name.endsWith('promisify') &&
        callee.arguments.some((arg) => TIMER.test(nameOf(arg))));
    // A "wait" may be for anything, but a "sleep" is for a time, whatever it is given.
    const timed =
      isNumber(first) ||
      (/(^|\.)(sleep|delay)(Ms)?$/.test(name) && parents.at(-1)?.type === 'AwaitExpression');
    if (
      /\.waitForTimeout$|^Bun\.sleep|^browser\.pause$/.test(name) ||
      (name === 'cy.wait' && isNumber(first))
    ) {
      if (!isRaced(node, parents)) sleeps.push({ node, delay: first, how: name });
    } else if (name === 'Atomics.wait' && fourth) sleeps.push({ node, delay: fourth, how: name });
    else if (
      promised ||
      promisified.includes(name) ||
      (origin(name) !== name && HELPER.test(name) && timed)
    ) {
      // A timer that can be aborted is a deadline.
      const aborts = node.arguments.some((arg) => mentions(arg, 'signal') > 0);
      if (first && !aborts && !isRaced(node, parents) && !isFaked(site, switches))
        sleeps.push({ node, delay: first, how: name });
    } else if (TIMER.test(name) && second) {
      const wait = heldUp(site);
      if (!wait) continue;
      const outer = wait === node ? parents : parents.slice(0, parents.indexOf(wait));
      const index = outer.findLastIndex(isFunction);
      const holder = outer[index];
      // A function that is nothing but a sleep counts at each call, so that one more call is one more finding.
      const only =
        isFunction(holder) &&
        (holder.body.type !== 'BlockStatement' || holder.body.body.length === 1) &&
        !outer.slice(index).some(({ type }) => /^(While|For|If)/.test(type));
      const helper = only ? boundName(holder, outer[index - 1]) : '';
      if (only && helper && sites.some((other) => other.name === helper)) {
        const names = holder.params.map((param) =>
          nameOf(param.type === 'AssignmentPattern' ? param.left : param),
        );
        const at = names.indexOf(nameOf(second));
        const param = holder.params[at];
        helpers.set(helper, { index: at, delay: param?.type === 'AssignmentPattern' ? param.right : second });
      } else if (!isRaced(wait, outer) && !isFaked(site, switches))
        sleeps.push({ node, delay: second, how: 'setTimeout' });
    }
  }
  for (const site of sites) {
    const helper = helpers.get(site.name);
    if (helper && !isRaced(site.node, site.parents) && !isFaked(site, switches))
      sleeps.push({
        node: site.node,
        delay: site.node.arguments[helper.index] ?? helper.delay,
        how: site.name,
      });
  }
  // A loop that does nothing but watch the clock.
  for (const { node, name, parents } of sites) {
    const loop = /^(Date|performance)\.now$/.test(name)
      ? parents.findLast((parent) => parent.type === 'WhileStatement')
      : undefined;
    const idle =
      loop?.body.type === 'EmptyStatement' ||
      (loop?.body.type === 'BlockStatement' && loop.body.body.length === 0);
    if (loop && idle && loop.test.type === 'BinaryExpression') sleeps.push({ node, how: 'a busy loop' });
  }
  return sleeps;
}
