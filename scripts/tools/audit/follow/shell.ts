// Walks shell text to its simple commands, and keeps track of the folder, the variables and what may fail.
import { parse } from 'unbash';
import type { AndOr, Assignment, Case, Command, If, Statement, SyntaxNode } from 'unbash';
import { isUnknown, resolve, UNKNOWN } from '../repo/paths.ts';
import { doubted, enter, lenient, reach, type Route } from './route.ts';
import { BREAK, decide, expand, expandText, fits, GLOBSTAR, isSwitch, type Variables } from './words.ts';

interface State extends Variables {
  errexit: boolean;
  pipefail: boolean;
  /** The folders that `popd` and `cd -` go back to. */
  previous: string[];
  functions: Map<string, SyntaxNode>;
  /** Set by `exit` and the like. `failed` if it is with an error. */
  ended?: 'quietly' | 'failed';
  /** Why what follows may have been skipped. */
  doubt?: string;
}

const positional = (args: readonly string[]): Record<string, string> => ({
  ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, args[index] ?? ''])),
  '@': args.join(BREAK),
  '*': args.join(' '),
});

const MESSAGES = /(^|\s)#.*|\b(echo|printf)\b("(\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|>&|[^;&|\n})'"])*/g;
const FAILS = /\b(exit|return)\b(?!\s+0\b)|(?<![=$\w])(false|die|fail\w*)\b(?!\+?=)/;
const ASSIGNS = /\w\+?=|\(\(/;
/** A test as a statement of its own fails the script, as `exit` does. */
const ASSERTS = /^\s*(\[\[?|test|\(\() /m;

/** Shell text without its comments and messages: `echo "tests failed"` fails nothing. */
export const stripMessages = (text: string): string => text.replace(MESSAGES, ' ');

const mayFail = (text: string): boolean => [FAILS, ASSERTS].some((one) => one.test(stripMessages(text)));

/** The route of a command whose failure is lost, unless `next` leaves it for a later step to look at. */
function lost(route: Route, why: string, next: string): Route {
  if (/GITHUB_(OUTPUT|ENV)/.test(next)) return doubted(route, 'its failure is left to a later step');
  return lenient(route, why);
}

/** The route of a command whose failure goes to `handler`, which may fail at once or note it for the text `after`. */
function handled(route: Route, why: string, handler: string, after: string): Route {
  const code = stripMessages(handler);
  return FAILS.test(code) || (ASSIGNS.test(code) && mayFail(after)) ? route : lost(route, why, handler);
}

/** `options` holds "e" for errexit and "p" for pipefail. */
export function runShell(start: Route, source: string, options = '', args: string[] = []): void {
  const { repo, trace } = start;
  const textAt = ({ pos, end }: SyntaxNode): string => source.slice(pos, end);
  const fork = (state: State): State => ({ ...state, env: { ...state.env }, previous: [...state.previous] });

  function assign({ name, value, append }: Assignment, state: State, env = state.env): void {
    const list = value.type === 'ArrayValue';
    const text = list
      ? value.elements.flatMap((word) => expand(word, state)).join(BREAK)
      : expandText(value, state);
    env[name] = append ? [env[name] ?? '', text].join(list ? BREAK : '') : text;
  }

  function simple(node: Command, state: State, route: Route): void {
    const env = node.name ? { ...state.env } : state.env;
    for (const item of node.prefix) if (item.type === 'Assignment') assign(item, state, env);
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === 'Word') return expand(word, state);
      assign(word, state);
      return [];
    });
    // A bare assignment has the exit code of the command that it captures.
    const captured = node.name ? undefined : /^\w+="?\$\(([^(].*)\)"?$/s.exec(textAt(node))?.[1];
    const here = { ...route, cwd: state.cwd, env };
    if (captured) runShell(here, captured, state.pipefail ? 'p' : '');
    const [name = '', ...rest] = words;
    const body = state.functions.get(name);
    if (name === 'popd' || (name === 'cd' && rest[0] === '-')) state.cwd = state.previous.pop() ?? UNKNOWN;
    else if (name === 'cd' || name === 'pushd') {
      state.previous.push(state.cwd);
      state.cwd = resolve(state.cwd, rest.find((arg) => !arg.startsWith('-')) ?? UNKNOWN);
    } else if (name === 'set') {
      for (const [index, arg] of rest.entries()) {
        if (/^[-+][a-z]*e/.test(arg)) state.errexit = arg.startsWith('-');
        if (arg === 'pipefail' || arg === 'errexit') state[arg] = rest[index - 1]?.startsWith('-') ?? false;
      }
    } else if (name === 'shopt' && rest.includes('globstar')) state.env[GLOBSTAR] = 'on';
    else if (name === 'shift')
      Object.assign(state.env, positional(state.env['@']?.split(BREAK).slice(1) ?? []));
    else if (name === 'read') for (const variable of rest) state.env[variable] = UNKNOWN;
    else if (/^(exit|return|continue|break)$/.test(name))
      state.ended = /^[1-9]/.test(rest[0] ?? '') ? 'failed' : 'quietly';
    else if (body) {
      const inner = enter(here, `${name}()`, rest);
      const own = { ...fork(state), env: { ...env, ...positional(rest) } };
      if (inner) visit(body, own, inner, true);
      state.cwd = own.cwd;
    } else if (name) trace.run(here, words);
  }

  /** `last` says that the node's exit code becomes that of the whole. */
  function sequence(list: readonly Statement[], state: State, route: Route, last: boolean): void {
    for (const [index, statement] of list.entries()) {
      if (state.ended) return;
      const after = source.slice(statement.end);
      const next = list[index + 1];
      const reads = /\$\?|PIPESTATUS|LASTEXITCODE/.test(stripMessages(next ? textAt(next) : after));
      const counts = (last && !next) || (reads && mayFail(after));
      // A bare `wait` succeeds whatever it waited for.
      const kept = statement.background ? /\bwait +["$-]/.test(after) : counts || state.errexit;
      const inner = kept ? route : lost(route, 'the script goes on after it fails', next ? textAt(next) : '');
      visit(statement.command, state, doubted(inner, state.doubt), counts);
    }
  }

  /**
   * Visits what may or may not be run, so its `exit` does not end the script. `doubt` says that a switch decides it.
   * Returns the tests that it would gate but for that doubt.
   */
  function maybe(node: SyntaxNode, state: State, route: Route, last: boolean, doubt?: string): string[] {
    const from = trace.reaches.length;
    visit(node, state, doubted(route, doubt), last);
    if (state.ended === 'quietly') state.doubt ??= doubt;
    state.ended = undefined;
    const reaches = doubt ? trace.reaches.slice(from) : [];
    return reaches.flatMap((one) => (one.route.doubt === doubt && !one.route.lenient ? one.tests : []));
  }

  const findSwitch = (clause: SyntaxNode, state: State): string | undefined =>
    isSwitch(textAt(clause), state) ? `it depends on ${textAt(clause).replace(/;\s*$/, '')}` : undefined;

  function conditional(node: If, state: State, route: Route, last: boolean): void {
    let doubt: string | undefined;
    const gated: string[][] = [];
    for (const { clause, then } of [node, ...node.elif]) {
      const [handler, after] = [source.slice(clause.end, node.end), source.slice(node.end)];
      maybe(clause, state, handled(route, 'it is only the condition of an "if"', handler, after), true);
      const outcome = decide(textAt(clause), state);
      if (outcome && !doubt) {
        visit(then, state, route, last);
        return;
      }
      if (outcome === false) continue;
      doubt = findSwitch(clause, state) ?? doubt;
      gated.push(maybe(then, state, route, last, doubt));
    }
    const tests = node.else ? maybe(node.else, state, route, last, doubt && `${doubt} being false`) : [];
    // What every branch runs does not depend on the switch.
    const always = tests.filter((file) => gated.every((one) => one.includes(file)));
    reach(route, always);
  }

  function andOr({ commands, operators, end }: AndOr, state: State, route: Route, last: boolean): void {
    const or = operators.lastIndexOf('||');
    const after = source.slice(end);
    // One try of several: success leaves, and the error comes after the last.
    const retried = /&&\s*(exit 0|return 0)$/.test(source.slice(0, end)) && mayFail(after);
    let outcome: boolean | undefined;
    let doubt: string | undefined;
    for (const [index, command] of commands.entries()) {
      if (index > 0 && outcome === (operators[index - 1] === '||')) continue;
      const handler = or >= index ? commands[or + 1] : undefined;
      let inner = route;
      if (handler && !retried)
        inner = handled(route, `"|| ${textAt(handler)}" hides its failure`, textAt(handler), after);
      // errexit looks only at the last command of a list.
      else if (!retried && !last && index < commands.length - 1)
        inner = lenient(route, 'the script goes on after a failure before "&&"');
      const certain = index === 0 || outcome !== undefined;
      if (certain) visit(command, state, inner, true);
      else maybe(command, state, inner, true, doubt);
      doubt ??= findSwitch(command, state);
      if (state.ended) return;
      outcome = certain ? decide(textAt(command), state) : undefined;
    }
  }

  function choose(node: Case, state: State, route: Route, last: boolean): void {
    const word = expandText(node.word, state);
    const chosen = node.items.find(({ pattern }) =>
      pattern.some((one) => fits(word, expandText(one, state))),
    );
    if (isUnknown(word))
      for (const { body } of node.items)
        maybe(body, state, doubted(route, `it depends on ${node.word.text}`), last);
    else if (chosen) visit(chosen.body, state, route, last);
  }

  function visit(node: SyntaxNode, state: State, route: Route, last: boolean): void {
    if (node.type === 'Command') simple(node, state, route);
    else if (node.type === 'CompoundList') sequence(node.commands, state, route, last);
    else if (node.type === 'BraceGroup') visit(node.body, state, route, last);
    else if (node.type === 'Subshell') visit(node.body, fork(state), route, true);
    else if (node.type === 'Redirected') visit(node.command, state, route, last);
    else if (node.type === 'Function') state.functions.set(node.name.value, node.body);
    else if (node.type === 'AndOr') andOr(node, state, route, last);
    else if (node.type === 'If') conditional(node, state, route, last);
    else if (node.type === 'Case') choose(node, state, route, last);
    else if (node.type === 'ArithmeticFor') maybe(node.body, state, route, last);
    else if (node.type === 'Pipeline') {
      for (const [index, command] of node.commands.entries()) {
        const kept = state.pipefail || index === node.commands.length - 1 || source.includes('PIPESTATUS');
        visit(command, fork(state), kept ? route : lenient(route, 'it is piped, without pipefail'), true);
      }
    } else if (node.type === 'For') {
      const items = node.wordlist?.flatMap((word) => expand(word, state)) ?? state.env['@']?.split(BREAK);
      for (const item of items ?? []) {
        state.env[node.name.value] = item;
        maybe(node.body, state, route, last);
      }
    } else if (node.type === 'While') {
      const why = 'it is only the condition of a loop';
      maybe(node.clause, state, handled(route, why, textAt(node.body), source.slice(node.end)), true);
      maybe(node.body, state, route, last);
    }
  }

  const { commands, errors } = parse(source);
  const env = { ...start.env, ...positional(args) };
  const [errexit, pipefail] = [options.includes('e'), options.includes('p')];
  const state: State = { repo, cwd: start.cwd, env, errexit, pipefail, previous: [], functions: new Map() };
  sequence(commands, state, errors?.length ? doubted(start, 'it does not parse as Bash') : start, true);
}
