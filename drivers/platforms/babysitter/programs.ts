// Renders a generated program as the process file that its author would have written.
import {
  CONSTRUCTS,
  MAP_ITEMS,
  PROCESS_ERROR,
  ROUNDS,
  TASK_ERROR,
  type ProgramSupport,
  type Step,
} from '../program.ts';

const indent = (lines: string): string => lines.replace(/^/gm, '  ');
const block = (...lines: string[]): string => `{\n${indent(lines.join('\n'))}\n}`;
const array = (items: string[]): string => `[\n${indent(items.map((item) => `${item},`).join('\n'))}\n]`;

/** `depth` counts the maps around a step. */
function renderStatements(step: Step, depth: number): string | undefined {
  const [first = '', second = '', third = ''] =
    'steps' in step ? step.steps.map((inner) => renderExpression(inner, depth)) : [];
  const attempt = (...handler: string[]): string =>
    `try ${block(`return ${first};`)} catch (error) ${block(...handler)}`;
  const unexpected = `error.name !== '${TASK_ERROR}'`;
  switch (step.type) {
    case 'throw':
      return `throw new Error('${PROCESS_ERROR}');`;
    case 'loop':
      return `const results = [];\nwhile (results.length < ${ROUNDS}) results.push(${first});\nreturn results;`;
    case 'branch':
      return `const answer = ${first};\nif (answer) return [answer, ${second}];\nreturn [answer, ${third}];`;
    case 'catch':
      return attempt(`if (${unexpected}) throw error;`, 'return { caught: error.message };');
    case 'catch-all':
      return attempt('return { caught: error.message };');
    case 'retry':
      return `for (let attempt = 1; ; attempt++) ${block(attempt(`if (${unexpected} || attempt === ${ROUNDS}) throw error;`))}`;
    default:
      return undefined;
  }
}

function renderFunction(step: Step, depth: number, parameter = ''): string {
  const statements = renderStatements(step, depth);
  if (statements) return `async (${parameter}) => ${block(statements)}`;
  const expression = renderExpression(step, depth);
  return step.type === 'task'
    ? `(${parameter}) => ${expression.replace('await ', '')}`
    : `async (${parameter}) => ${expression}`;
}

function renderExpression(step: Step, depth: number): string {
  const steps = 'steps' in step ? step.steps : [];
  const branches = (): string => array(steps.map((inner) => renderFunction(inner, depth)));
  const items = Array.from({ length: depth }, (_, level) => ` + item${level + 1}`).join('');
  switch (step.type) {
    case 'task':
      return `await ctx.task(task('${step.other ? 'check' : 'work'}'), { prompt: '${step.prompt}'${items} })`;
    case 'approval':
      return `(await ctx.breakpoint({ title: 'Review', question: '${step.prompt}'${items} })).approved`;
    case 'log':
      return "ctx.log('Going on.') ?? null";
    case 'nothing':
      return 'undefined';
    case 'sequence':
      return array(steps.map((inner) => renderExpression(inner, depth)));
    case 'parallel':
      return `await ctx.parallel.all(${branches()})`;
    case 'limited-parallel':
      return `await ctx.parallel.all(${branches()}, { maxConcurrency: ${ROUNDS} })`;
    case 'promise-all':
      return `await Promise.all(${branches()}.map((start) => start()))`;
    case 'map': {
      const body = steps.map((inner) => renderFunction(inner, depth + 1, `item${depth + 1}`)).join('');
      return `await ctx.parallel.map(['${MAP_ITEMS.join("', '")}'], ${body})`;
    }
    default:
      return `await (${renderFunction(step, depth)})()`;
  }
}

const TASK = `const task = (id) => ({
  id,
  build: ({ prompt }) => ({ kind: 'agent', title: prompt, agent: { name: 'worker', prompt: { task: prompt } } }),
});

`;

export const babysitterPrograms: ProgramSupport = {
  constructs: CONSTRUCTS,
  render(program) {
    const body = renderStatements(program, 0) ?? `return ${renderExpression(program, 0)};`;
    return `${body.includes('ctx.task') ? TASK : ''}export async function process(inputs, ctx) ${block(body)}\n`;
  },
};
