// The time policy within one test file.
import type { Node, Program } from '@babel/types';
import { duration } from '../../../drivers/core/text.ts';
import type { TimeFinding } from './finding.ts';
import { findSleeps, type CallSite } from './sleeps.ts';
import { evaluator, Fields } from './repo/static-value.ts';
import { boundName, HOOK, isCall, isFunction, startLine, dottedName, TEST, walk } from './repo/syntax.ts';

const SETTER = /^((test|testInfo|jest)(\.info)?\.setTimeout|this\.timeout|(it|describe)\.timeout)$/;
const WAITS =
  /^(expect\.poll|(vi\.)?wait(For|Until))$|(^|\.)find(All)?By[A-Z]\w+$|^expect\..*\bto(Pass|Be(Visible|Hidden|Attached|Enabled|Disabled|Checked|Focused|Editable|InViewport)|Have(Text|Count|URL|Title|Value|Attribute|Class|CSS|Screenshot)|ContainText)$/;
const GAP = String.raw`(?:\s|//.*\n|/\*(?:[^*]|\*(?!/))*\*/)*`;
/** Parsing is most of the audit's time, and a file with none of these can break no rule. */
export const WORTH_PARSING = new RegExp(
  [
    String.raw`(set|waitFor|test|hook)Timeout\b|retryTimes|\.slow\(|Atomics|\bwhile\b.*\.now\(|timers/promises`,
    String.raw`\btimeout['"]?\s*:(?!\s*([1-9]\d?\d?|[1-4]_?\d{3}|5_?000)\s*[,}])|\bretr(y|ies)['"]?\s*:`,
    String.raw`[{,]\s*(timeout|retry|retries)\s*[,}]|\.(timeout|retries)\(|\b(sleep|delay|pause|wait)(Ms|For|Sync)?\(\s*[\w.]+[\s\w]*[,)*(+]`,
    // A last argument: anything after a function's brace, and else a large number or a name for one.
    String.raw`\}(?<=([;{})]|[^,\s][ \r]*\n)\s*\})${GAP},${GAP}(?!true|false|null)([\w.]+\s*([[*+|]|\?[^:]|,?${GAP}\))|[\w.]+\([^{}]*\)[^\n{]*\s*\))`,
    String.raw`,${GAP}(\d[\d_]{3,}|\d+e\d|\w+ ?\*[\w *]+|[\w.]*(TIMEOUT|[tT]imeout|_MS|Ms|SLOW|LONG)\w*),?${GAP}\)`,
  ].join('|'),
);

export interface Rules {
  unit: boolean;
  /** The timeouts that hold in this file. More is a raise. */
  test: number;
  hook: number;
  assertion: number;
}

export function checkCode(file: string, program: Program, rules: Rules): TimeFinding[] {
  const sites: CallSite[] = [];
  walk(program, (node, parents) => {
    if (isCall(node)) sites.push({ node, name: dottedName(node.callee), parents: [...parents] });
  });
  const evaluate = evaluator(file, program);
  const readNumber = (node?: Node): number | null => {
    const value = isFunction(node) ? null : evaluate(node);
    return typeof value === 'number' ? value : null;
  };
  const findings: TimeFinding[] = [];
  const add = (kind: TimeFinding['kind'], node: Node, amount: number | null, message: string): void => {
    findings.push({ kind, file, line: startLine(node), amount, message });
  };
  const timeout = (node: Node, value: unknown, allowed: number, what: string): void => {
    // To every runner, 0 is no limit at all.
    const amount = typeof value === 'number' && value > 0 && value < Infinity ? value : null;
    const to = amount ? ` to ${duration(amount)}, over ${duration(allowed)}` : '';
    if (amount === null || amount > allowed)
      add('inline-timeout', node, amount, `${what} raises its timeout${to}`);
  };
  const retries = (node: Node, value: unknown, what: string): void => {
    if (rules.unit && value !== 0)
      add('retries', node, typeof value === 'number' ? value : null, `${what} retries a unit test`);
  };

  for (const { node, delay, how } of findSleeps(program, sites, (one) => readNumber(one) !== null)) {
    const amount = readNumber(delay);
    // With no delay it only yields to the event loop.
    if (amount !== 0) add('sleep', node, amount, `${how} sleeps${amount ? ` for ${duration(amount)}` : ''}`);
  }
  // `const it2 = test.extend(…)` declares tests too.
  const extended = sites
    .filter(({ name }) => /^(it|test|base\w*)\.extend$/.test(name))
    .map(({ node, parents }) => boundName(node, parents.at(-1)));
  for (const { node, name } of sites) {
    const args: Node[] = node.arguments;
    const [first] = args;
    const last = args.at(-1);
    const isHook = HOOK.test(name);
    const declares =
      (isHook || TEST.test(name.replace(/^\w+/, (head) => (extended.includes(head) ? 'test' : head)))) &&
      (args.some(isFunction) || args.length === 3 || name.endsWith('.configure'));
    if (SETTER.test(name) && first) timeout(first, evaluate(first), rules.test, name);
    else if (/^(test|testInfo)\.slow$/.test(name)) timeout(node, undefined, rules.test, name);
    else if (/^(jest\.retryTimes|this\.retries)$/.test(name) && first) retries(node, evaluate(first), name);
    else if (declares || name === 'vi.setConfig' || WAITS.test(name)) {
      const allowed = WAITS.test(name) ? rules.assertion : isHook ? rules.hook : rules.test;
      const what = name.replace(/^expect\.(.*\.)?(?=to)/, '');
      for (const arg of args.filter((one) => !isFunction(one))) {
        const value = evaluate(arg);
        for (const [key, entry] of value instanceof Fields ? value : []) {
          // An assertion's timeout is often a parameter of the helper around it.
          if (!declares && typeof entry.value !== 'number') continue;
          if (/^(timeout|testTimeout|hookTimeout)$/.test(key))
            timeout(arg, entry.value, key === 'hookTimeout' ? rules.hook : allowed, what);
          if (/^retr(y|ies)$/.test(key)) retries(arg, entry.value, what);
        }
        if (/^vi\.wait/.test(name) && typeof value === 'number') timeout(arg, value, allowed, what);
        const trailing = declares && arg === last && args.length === (isHook ? 2 : 3);
        if (trailing && !(value instanceof Fields) && (typeof value === 'number' || isFunction(args.at(-2))))
          timeout(arg, value, allowed, what);
      }
    }
  }
  return findings.sort((a, b) => a.line - b.line);
}
