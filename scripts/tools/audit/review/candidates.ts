// Places in a test that a reviewer should look at. They are guesses from its syntax, and never findings.
import type { Node } from '@babel/types';
import { dottedName, isCall, isFunction, startLine, walk, type Call } from '../repo/syntax.ts';
import type { ParsedTest } from './declarations.ts';
import { findDefinitions } from './source.ts';

export const CANDIDATES = {
  'no-assertion': 'No assertion was seen. A helper in another file may hold one.',
  'early-return': 'This return may end the test before an assertion.',
  'count-only': 'The only checks seem to be counts, which the wrong items could satisfy.',
  'swallowed-error': 'An error that is caught here seems to go unchecked.',
  'timeout-as-success': 'Running out of time here may count as success.',
  skipped: 'The test is marked as skipped, so it may never run.',
};

export interface Candidate {
  kind: keyof typeof CANDIDATES;
  line: number;
}

interface Site {
  node: Node;
  parents: Node[];
}

const ASSERTION =
  /(^|\.)(expect|assert|should|verify)([A-Z_]\w*)?(\.|$)|^t\.(is|not|ok|true|false|truthy|falsy|like|regex|snapshot|(deep|strict)?[eE]qual|(notT|t)hrows(Async)?)$|^((deepS|s)trictEqual|deepEqual|ok|fail|throws|rejects)$|\.(get|find)(All)?By(?!Id)\w+$(?<=^screen\..*)/;
/** These only describe a value for a real assertion, or count assertions. */
const NO_ASSERTION =
  /^expect\.(not\.)?(any|anything|(?!to)\w+(Containing|Matching)|closeTo|assertions|hasAssertions|extend)\b/;
const COUNT_MATCHER = /\.(toHaveLength|toHaveCount|toHaveBeenCalledTimes|toHaveBeenCalledOnce|lengthOf)$/;
const COUNT = /\.(length|size|count|callCount)$/;
const TIMEOUT = /time(d)?_?out|deadline/i;
const WAIT = /(^|\.)(wait(For|Until)\w*|poll\w*)(\.|$)/;
const SLEEP = /(^|\.)(sleep|delay|wait|setTimeout|waitForTimeout)$/;

function listSites(roots: Node[]): Site[] {
  const sites: Site[] = [];
  for (const root of roots) walk(root, (node, parents) => void sites.push({ node, parents: [...parents] }));
  return sites;
}

const holds = (root: Node, test: (site: Site) => boolean): boolean => listSites([root]).some(test);
const mentions = (root: Node, pattern: RegExp): boolean =>
  holds(root, ({ node }) => /^(Identifier|StringLiteral)$/.test(node.type) && pattern.test(dottedName(node)));

/** The outermost call of `expect(a).toBe(b)`, a chain such as `expect(a).to.be.true`, or a `throw`. */
function isAssertion({ node, parents }: Site): boolean {
  if (node.type === 'ThrowStatement') return true;
  const parent = parents.at(-1);
  const isChain = node.type === 'MemberExpression' && parent?.type === 'ExpressionStatement';
  const goesOn = parent?.type === 'MemberExpression' && parent.object === node;
  const name = (isCall(node) || isChain) && !goesOn ? dottedName(node) : '';
  return ASSERTION.test(name) && !NO_ASSERTION.test(name);
}

/** That a list is empty says all there is to say about it, so a count of 0 is left out. */
function checksCount(node: Node): boolean {
  if (!isCall(node)) return false;
  const name = dottedName(node);
  const isZero = (value: Node): boolean => value.type === 'NumericLiteral' && value.value === 0;
  if (node.arguments.some(isZero) && !/\.not|Greater|above/.test(name)) return false;
  let first: Call = node;
  for (let inner: Node = node.callee; inner.type === 'MemberExpression' || isCall(inner);) {
    if (isCall(inner)) first = inner;
    inner = isCall(inner) ? inner.callee : inner.object;
  }
  let subject: Node | undefined = first.arguments[0];
  if (subject?.type === 'BinaryExpression') {
    if (/^===?$/.test(subject.operator) && isZero(subject.right)) return false;
    subject = subject.left;
  }
  if (subject?.type === 'AwaitExpression') subject = subject.argument;
  return COUNT_MATCHER.test(name) || (subject !== undefined && COUNT.test(dottedName(subject)));
}

/** What is tried and what handles its error, of a `catch` clause or a `.catch(…)`. */
function readCatch({ node, parents }: Site): { tried: Node; handler: Node; error?: Node | null } | undefined {
  const parent = parents.at(-1);
  if (node.type === 'CatchClause' && parent?.type === 'TryStatement')
    return { tried: parent.block, handler: node.body, error: node.param };
  const handler = isCall(node) && dottedName(node.callee).endsWith('.catch') ? node.arguments[0] : undefined;
  if (!isCall(node) || !isFunction(handler)) return undefined;
  return { tried: node.callee, handler: handler.body, error: handler.params[0] };
}

/** A handler deals with an error if it asserts, notes something for later, or does more with it than log it. */
function judgeCatch(site: Site, asserts: (site: Site) => boolean): Candidate['kind'] | undefined {
  const caught = readCatch(site);
  const cleansUp = site.parents.some(
    (one, index) => one.type === 'TryStatement' && one.finalizer === site.parents[index + 1],
  );
  if (!caught || cleansUp) return undefined;
  const { tried, handler, error } = caught;
  const excusesTimeout = holds(
    handler,
    ({ node }) => node.type === 'IfStatement' && mentions(node.test, TIMEOUT),
  );
  if (excusesTimeout) return 'timeout-as-success';
  const usesError = ({ node, parents }: Site): boolean =>
    node.type === 'Identifier' &&
    node.name === (error && dottedName(error)) &&
    !parents.some((one) => dottedName(one).startsWith('console.'));
  if (holds(handler, (one) => asserts(one) || usesError(one) || one.node.type === 'AssignmentExpression'))
    return undefined;
  const waits =
    mentions(tried, TIMEOUT) || holds(tried, ({ node }) => isCall(node) && WAIT.test(dottedName(node)));
  return waits ? 'timeout-as-success' : 'swallowed-error';
}

/** A timer that fulfils a promise which something else was meant to settle, or a check that a timeout satisfies. */
function passesOnTimeout({ node, parents }: Site): boolean {
  if (node.type === 'LogicalExpression' && node.operator === '||')
    return mentions(node, TIMEOUT) && parents.some((one) => isCall(one) && ASSERTION.test(dottedName(one)));
  if (!isCall(node) || !SLEEP.test(dottedName(node))) return false;
  const isRaced = parents.some((one) => /^Promise\.(race|any)$/.test(dottedName(one)));
  const promise = parents.findLast(
    (one) => one.type === 'NewExpression' && dottedName(one.callee) === 'Promise',
  );
  const executor = promise?.type === 'NewExpression' ? promise.arguments[0] : undefined;
  if (!isFunction(executor)) return isRaced && parents.at(-1)?.type === 'ArrayExpression';
  const resolve = executor.params[0] && dottedName(executor.params[0]);
  const countUses = (root: Node): number =>
    listSites([root]).filter((one) => one.node.type === 'Identifier' && one.node.name === resolve).length;
  return countUses(node) > 0 && (isRaced || countUses(executor.body) > countUses(node));
}

/** The `return` of `expect(a.ok).toBe(true); if (!a.ok) return;` is never reached, and only narrows a type. */
function followsItsAssertion(parents: Node[]): boolean {
  const at = parents.findLastIndex(({ type }) => type === 'IfStatement');
  const [block, guard] = [parents[at - 1], parents[at]];
  if (block?.type !== 'BlockStatement' || guard?.type !== 'IfStatement') return false;
  const before = block.body[block.body.indexOf(guard) - 1];
  let tested: Node = guard.test;
  if (tested.type === 'UnaryExpression') tested = tested.argument;
  if (tested.type === 'BinaryExpression') tested = tested.left;
  const isSubject = ({ node }: Site): boolean =>
    isCall(node) &&
    ASSERTION.test(dottedName(node)) &&
    node.arguments.slice(0, 1).some((subject) => dottedName(subject) === dottedName(tested));
  return before !== undefined && dottedName(tested) !== '' && holds(before, isSubject);
}

export function findCandidates(test: ParsedTest): Candidate[] {
  const definitions = findDefinitions(test);
  const findHelper = (node: Node): Node[] => {
    const definition = definitions.get(dottedName(node));
    const value = definition?.type === 'VariableDeclarator' ? definition.init : definition;
    return isFunction(value) ? [value] : [];
  };
  /** All in some code, and in the functions of this file that it calls. */
  const follow = (roots: Node[]): Site[] => {
    const reached = new Set(roots);
    for (const root of reached)
      for (const { node } of listSites([root]))
        if (isCall(node)) for (const one of findHelper(node)) reached.add(one);
    return listSites([...reached]);
  };
  const asserts = (site: Site): boolean =>
    isAssertion(site) || (isCall(site.node) && follow(findHelper(site.node)).some(isAssertion));

  const bodies = test.node.arguments
    .slice(1)
    .flatMap((arg) => (arg.type === 'Identifier' ? findHelper(arg) : arg));
  const [own, all] = [listSites(bodies), follow(bodies)];
  const assertions = all.filter(isAssertion);
  const found: Candidate[] = [];
  const add = (kind: Candidate['kind'] | undefined, node: Node): void => {
    if (kind) found.push({ kind, line: startLine(node) });
  };

  if (test.skipped) add('skipped', test.node);
  if (!assertions[0]) add('no-assertion', test.node);
  else if (assertions.every(({ node }) => checksCount(node))) add('count-only', assertions[0].node);
  const lastAssertion = Math.max(...own.filter(asserts).map(({ node }) => node.start ?? 0));
  for (const { node, parents } of own) {
    const leavesTest = node.type === 'ReturnStatement' && parents.filter(isFunction).length === 1;
    const isEarly = leavesTest && (node.end ?? 0) <= lastAssertion && !holds(node, asserts);
    if (isEarly && !followsItsAssertion(parents)) add('early-return', node);
  }
  for (const site of all)
    add(passesOnTimeout(site) ? 'timeout-as-success' : judgeCatch(site, asserts), site.node);
  return found.sort((a, b) => a.line - b.line);
}
