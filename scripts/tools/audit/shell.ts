// Walks shell text to its simple commands, and keeps track of the folder, the variables and what may fail.
import {
  parse,
  type AndOr,
  type Assignment,
  type Command,
  type If,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import { runCommand } from './commands.ts';
import { codeOf, handled, lost, mayFail } from './failures.ts';
import { isUnknown, resolve, UNKNOWN } from './paths.ts';
import { doubted, enter, lenient, type Route, type Trace } from './reach.ts';
import { BREAK, decide, expand, fits, GLOBSTAR, isSwitch, textOf, type Variables } from './words.ts';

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

/** `options` holds "e" for errexit and "p" for pipefail. */
export function runShell(
  trace: Trace,
  start: Route,
  source: string,
  options = '',
  args: string[] = [],
): void {
  const textAt = ({ pos, end }: SyntaxNode): string => source.slice(pos, end);
  const fork = (state: State): State => ({ ...state, env: { ...state.env }, previous: [...state.previous] });

  function assign({ name, value, append }: Assignment, state: State, env = state.env): void {
    const list = value.type === 'ArrayValue';
    const text = list
      ? value.elements.flatMap((word) => expand(word, state)).join(BREAK)
      : textOf(value, state);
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
    if (captured) runShell(trace, { ...route, cwd: state.cwd, env }, captured, state.pipefail ? 'p' : '');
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
      const inner = enter(trace, { ...route, cwd: state.cwd, env }, `${name}()`, rest);
      const own = { ...fork(state), env: { ...env, ...positional(rest) } };
      if (inner) visit(body, own, inner, true);
      state.cwd = own.cwd;
    } else if (name) runCommand(trace, { ...route, cwd: state.cwd, env }, words);
  }

  /** `last` says that the node's exit code becomes that of the whole. */
  function sequence(list: readonly Statement[], state: State, route: Route, last: boolean): void {
    for (const [index, statement] of list.entries()) {
      if (state.ended) return;
      const after = source.slice(statement.end);
      const next = list[index + 1];
      const reads = /\$\?|PIPESTATUS|LASTEXITCODE/.test(codeOf(next ? textAt(next) : after));
      const counts = (last && !next) || (reads && mayFail(after));
      // A bare `wait` succeeds whatever it waited for.
      const kept = statement.background ? /\bwait +["$-]/.test(after) : counts || state.errexit;
      const inner = kept ? route : lost(route, 'the script goes on after it fails', next ? textAt(next) : '');
      visit(statement.command, state, state.doubt ? doubted(inner, state.doubt) : inner, counts);
    }
  }

  /** What may or may not be run: its `exit` ends nothing for sure. `doubt` says that a switch decides it. */
  function maybe(
    node: SyntaxNode | undefined,
    state: State,
    route: Route,
    last: boolean,
    doubt?: string,
  ): void {
    if (node) visit(node, state, doubt ? doubted(route, doubt) : route, last);
    if (state.ended === 'quietly') state.doubt ??= doubt;
    state.ended = undefined;
  }

  const doubtOf = (clause: SyntaxNode, state: State): string | undefined =>
    isSwitch(textAt(clause), state) ? `it depends on ${textAt(clause).replace(/;\s*$/, '')}` : undefined;

  /** Returns the tests that it gates for sure, if `doubt` turns out to be none. */
  function branch(
    node: SyntaxNode | undefined,
    state: State,
    route: Route,
    last: boolean,
    doubt?: string,
  ): string[] {
    const from = trace.reaches.length;
    maybe(node, state, route, last, doubt);
    return trace.reaches
      .slice(from)
      .flatMap((reach) => (doubt && reach.route.doubt === doubt && !reach.route.lenient ? reach.tests : []));
  }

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
      doubt = doubtOf(clause, state) ?? doubt;
      gated.push(branch(then, state, route, last, doubt));
    }
    // What every branch runs does not depend on the switch.
    const tests = branch(node.else, state, route, last, doubt && `${doubt} being false`);
    trace.reaches.push({ route, tests: tests.filter((file) => gated.every((one) => one.includes(file))) });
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
      doubt ??= doubtOf(command, state);
      if (state.ended) return;
      outcome = certain ? decide(textAt(command), state) : undefined;
    }
  }

  function visit(node: SyntaxNode, state: State, route: Route, last: boolean): void {
    switch (node.type) {
      case 'Command': {
        simple(node, state, route);
        return;
      }
      case 'CompoundList': {
        sequence(node.commands, state, route, last);
        return;
      }
      case 'BraceGroup': {
        visit(node.body, state, route, last);
        return;
      }
      case 'Subshell': {
        visit(node.body, fork(state), route, true);
        return;
      }
      case 'Redirected': {
        visit(node.command, state, route, last);
        return;
      }
      case 'Function':
        state.functions.set(node.name.value, node.body);
        return;
      case 'Pipeline':
        for (const [index, command] of node.commands.entries()) {
          const kept = state.pipefail || index === node.commands.length - 1 || source.includes('PIPESTATUS');
          visit(command, fork(state), kept ? route : lenient(route, 'it is piped, without pipefail'), true);
        }
        return;
      case 'AndOr': {
        andOr(node, state, route, last);
        return;
      }
      case 'If':
        conditional(node, state, route, last);
        return;
      case 'For':
        for (const item of node.wordlist?.flatMap((word) => expand(word, state)) ??
          state.env['@']?.split(BREAK) ??
          []) {
          state.env[node.name.value] = item;
          maybe(node.body, state, route, last);
        }
        return;
      case 'While': {
        const why = 'it is only the condition of a loop';
        maybe(node.clause, state, handled(route, why, textAt(node.body), source.slice(node.end)), true);
        maybe(node.body, state, route, last);
        return;
      }
      case 'ArithmeticFor': {
        maybe(node.body, state, route, last);
        return;
      }
      case 'Case': {
        const word = textOf(node.word, state);
        const chosen = node.items.find(({ pattern }) =>
          pattern.some((one) => fits(word, textOf(one, state))),
        );
        if (!isUnknown(word)) {
          if (chosen) visit(chosen.body, state, route, last);
          return;
        }
        for (const { body } of node.items)
          maybe(body, state, doubted(route, `it depends on ${node.word.text}`), last);
      }
    }
  }

  const script = parse(source);
  const state: State = {
    ...{ repo: trace.repo, cwd: start.cwd, env: { ...start.env, ...positional(args) } },
    ...{
      errexit: options.includes('e'),
      pipefail: options.includes('p'),
      previous: [],
      functions: new Map(),
    },
  };
  sequence(
    script.commands,
    state,
    script.errors?.length ? doubted(start, 'it does not parse as Bash') : start,
    true,
  );
}
