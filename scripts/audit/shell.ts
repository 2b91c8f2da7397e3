// Walks shell text to its simple commands, and keeps track of the folder, the variables and what may fail.
import { parse, type AndOr, type Assignment, type Command, type Statement, type SyntaxNode } from 'unbash';
import { runCommand } from './commands.ts';
import { isUnknown, resolve, UNKNOWN } from './paths.ts';
import { doubted, enter, lenient, type Route, type Trace } from './reach.ts';
import { BREAK, decide, expand, fits, GLOBSTAR, textOf, type Variables } from './words.ts';

interface State extends Variables {
  errexit: boolean;
  pipefail: boolean;
  /** The folders that `popd` and `cd -` go back to. */
  previous: string[];
  functions: Map<string, SyntaxNode>;
  ended?: boolean;
}

/** Text that passes a failure on, or keeps it for later. */
const FAILS = /\b(exit|return)\b(?!\s+0\b)|\b(false|die|fail\w*)\b|\w\+?=|\(\(/;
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
    else if (/^(exit|return|continue|break)$/.test(name)) state.ended = true;
    else if (body) {
      const inner = enter(trace, { ...route, cwd: state.cwd, env }, `${name}()`, rest);
      if (inner) visit(body, { ...fork(state), env: { ...env, ...positional(rest) } }, inner, state.errexit);
    } else if (name) runCommand(trace, { ...route, cwd: state.cwd, env }, words);
  }

  /** `last` says that the node's exit code becomes that of the whole. */
  function sequence(list: readonly Statement[], state: State, route: Route, last: boolean): void {
    for (const [index, statement] of list.entries()) {
      if (state.ended) return;
      const after = source.slice(statement.end);
      const counts = (last && index === list.length - 1) || /\$\?|PIPESTATUS|LASTEXITCODE/.test(after);
      const lost = statement.background ? !/\bwait\b/.test(after) : !counts && !state.errexit;
      visit(
        statement.command,
        state,
        lost ? lenient(route, 'the script goes on after it fails') : route,
        counts,
      );
    }
  }

  /** What may or may not be run: its `exit` ends nothing for sure. */
  function maybe(node: SyntaxNode | undefined, state: State, route: Route, last: boolean): void {
    if (node) visit(node, state, route, last);
    state.ended = false;
  }

  function andOr({ commands, operators }: AndOr, state: State, route: Route, last: boolean): void {
    const or = operators.lastIndexOf('||');
    let outcome: boolean | undefined;
    for (const [index, command] of commands.entries()) {
      if (index > 0 && outcome === (operators[index - 1] === '||')) continue;
      const handler = or >= index ? commands[or + 1] : undefined;
      let inner = route;
      if (handler && !FAILS.test(textAt(handler)))
        inner = lenient(route, `"|| ${textAt(handler)}" hides its failure`);
      // errexit looks only at the last command of a list.
      else if (!handler && !last && index < commands.length - 1)
        inner = lenient(route, 'the script goes on after a failure before "&&"');
      const certain = index === 0 || outcome !== undefined;
      (certain ? visit : maybe)(command, state, inner, true);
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
        for (const branch of [node, ...node.elif]) {
          const checked = FAILS.test(source.slice(branch.clause.end, node.end));
          maybe(
            branch.clause,
            state,
            checked ? route : lenient(route, 'it is only the condition of an "if"'),
            true,
          );
          const outcome = decide(textAt(branch.clause), state);
          if (outcome) {
            visit(branch.then, state, route, last);
            return;
          }
          if (outcome === undefined) maybe(branch.then, state, route, last);
        }
        {
          maybe(node.else, state, route, last);
          return;
        }
      case 'For':
        for (const item of node.wordlist?.flatMap((word) => expand(word, state)) ??
          state.env['@']?.split(BREAK) ??
          []) {
          state.env[node.name.value] = item;
          maybe(node.body, state, route, last);
        }
        return;
      case 'While':
        maybe(node.clause, state, route, true);
        {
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
