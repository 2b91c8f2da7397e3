// What a correct platform does with a program: what it asks, and how the run ends.
import type { TaskResult } from '../platforms/driver.ts';
import {
  MAP_ITEMS,
  PROCESS_ERROR,
  ROUNDS,
  TASK_ERROR,
  type Group,
  type Request,
  type Step,
} from '../platforms/program.ts';
import { makeAnswer, ODD_NAMES } from './answers.ts';
import type { Case } from './case.ts';
import type { Shape } from './shape.ts';

interface ExpectedRequest {
  type: Request['type'];
  prompt: string;
  /** For an approval, the value says whether it is given. */
  answer: TaskResult;
  /** The keys of the requests that must be answered before this one is made. */
  after: string[];
  /** Another branch fails, so the platform may give this one up. */
  optional?: boolean;
}

export interface Prediction {
  /** By `requestKey`. */
  requests: Map<string, ExpectedRequest>;
  ending: TaskResult;
  shape: Shape;
  /** Correct platforms may differ on this program, so it can show no defect. */
  ambiguous: boolean;
}

export function requestKey(prompt: string, occurrence: number): string {
  return occurrence === 1 ? prompt : `${prompt}#${occurrence}`;
}

/** What a step starts from: the items of the maps around it, and the answers that it waits for. */
interface Start {
  suffix: string;
  after: string[];
}

interface Result {
  ending: TaskResult;
  after: string[];
  shape: Shape;
  /** It failed without waiting for its other branches, which still run. */
  hasStragglers?: boolean;
}

const ok = (value: unknown): TaskResult => ({ status: 'ok', value });
const hasFailed = ({ ending }: Result): boolean => ending.status === 'error';
const readValue = ({ ending }: Result): unknown => (ending.status === 'ok' ? (ending.value ?? null) : null);
const isTaskError = ({ ending }: Result): boolean =>
  ending.status === 'error' && ending.error.name === TASK_ERROR;
const toShape = (tags: string[], inner: Result[] = []): Shape => ({
  tags: [...new Set(tags)],
  inner: inner.map(({ shape }) => shape),
});

class Interpreter {
  readonly requests = new Map<string, ExpectedRequest>();
  ambiguous = false;
  readonly #visits = new Map<Request, number>();
  readonly #unattended: boolean;

  constructor(unattended = false) {
    this.#unattended = unattended;
  }

  run(step: Step, start: Start): Result {
    if ('prompt' in step) return this.#ask(step, start);
    if ('steps' in step) return this.#group(step, start);
    const thrown: TaskResult = { status: 'error', error: { name: 'Error', message: PROCESS_ERROR } };
    const ending = step.type === 'throw' ? thrown : ok(null);
    return { ending, after: start.after, shape: toShape([step.type]) };
  }

  #ask(step: Request, { suffix, after }: Start): Result {
    const { type, answers = [] } = step;
    const tags = ['request', ...(type === 'approval' ? [type] : step.other ? ['other-task'] : [])];
    if (type === 'approval' && this.#unattended) return { ending: ok(true), after, shape: toShape(tags) };
    const prompt = step.prompt + suffix;
    const earlier = [...this.requests.values()].filter((request) => request.prompt === prompt);
    // Whether this is its first or its second time would depend on the platform.
    if (earlier.some(({ optional }) => optional)) this.ambiguous = true;
    const visits = this.#visits.get(step) ?? 0;
    this.#visits.set(step, visits + 1);
    const [key, name = 'plain'] = [requestKey(prompt, earlier.length + 1), answers[visits]];
    const answer = makeAnswer(type, key, name);
    this.requests.set(key, { type, prompt, answer, after });
    if (name !== 'plain') tags.push(...(ODD_NAMES.includes(name) ? ['odd-value', `value-${name}`] : [name]));
    return { ending: answer, after: [key], shape: toShape(tags) };
  }

  #group({ type, steps }: Group, start: Start): Result {
    const [body] = steps;
    if (!body) throw new Error(`A ${type} has no step.`);
    switch (type) {
      case 'sequence':
        return this.#inTurn(type, start, (done) => steps[done.length]);
      case 'loop':
        return this.#inTurn(type, start, (done) => (done.length < ROUNDS ? body : undefined));
      case 'branch':
        return this.#inTurn(type, start, ([first, second]) =>
          second ? undefined : steps[!first ? 0 : readValue(first) ? 1 : 2],
        );
      case 'map':
        return this.#atOnce(
          type,
          MAP_ITEMS.map((item) => [body, { ...start, suffix: start.suffix + item }]),
        );
      case 'catch':
      case 'catch-all': {
        const tried = this.run(body, start);
        const shape = toShape(['catch', type], [tried]);
        if (tried.ending.status === 'ok' || (type === 'catch' && !isTaskError(tried)))
          return { ...tried, shape };
        this.ambiguous ||= Boolean(tried.hasStragglers);
        return { ending: ok({ caught: tried.ending.error.message }), after: tried.after, shape };
      }
      case 'retry':
        return this.#retry(body, start);
      default:
        return this.#atOnce(
          type,
          steps.map((step) => [step, start]),
        );
    }
  }

  #inTurn(type: string, start: Start, choose: (done: Result[]) => Step | undefined): Result {
    const done: Result[] = [];
    let { after } = start;
    for (let step = choose(done); step; step = done.some(hasFailed) ? undefined : choose(done)) {
      const result = this.run(step, { ...start, after });
      done.push(result);
      after = result.after;
    }
    const shape = toShape(['sequence', type], done);
    return { ending: ok(done.map(readValue)), after, ...done.find(hasFailed), shape };
  }

  #retry(body: Step, start: Start): Result {
    let last = this.run(body, start);
    const caught: Result[] = [];
    while (isTaskError(last) && caught.length + 1 < ROUNDS) {
      this.ambiguous ||= Boolean(last.hasStragglers);
      caught.push({ ...last, shape: toShape(['catch'], [last]) });
      last = this.run(body, { ...start, after: last.after });
    }
    return { ...last, shape: toShape(['sequence', 'retry'], [...caught, last]) };
  }

  #atOnce(type: string, branches: [Step, Start][]): Result {
    const done = branches.map(([step, start]) => {
      const before = this.requests.size;
      return { ...this.run(step, start), asked: [...this.requests.values()].slice(before) };
    });
    const shape = toShape(['parallel', type], done);
    const [failed, another] = done.filter(hasFailed);
    if (!failed) return { ending: ok(done.map(readValue)), after: done.flatMap(({ after }) => after), shape };
    // Which of two errors comes out is the platform's choice.
    if (another) this.ambiguous = true;
    for (const { asked } of done.filter((branch) => branch !== failed))
      for (const request of asked) request.optional = true;
    return { ...failed, shape, hasStragglers: type === 'promise-all' || failed.hasStragglers };
  }
}

export function predict({ program, unattended, order, batch, repeat }: Case): Prediction {
  const interpreter = new Interpreter(unattended);
  const result = interpreter.run(program, { suffix: '', after: [] });
  const flags = Object.entries({ unattended, 'any-order': order, batch, repeat });
  const shape = toShape(['run', ...flags.flatMap(([name, value]) => (value ? [name] : []))], [result]);
  return { requests: interpreter.requests, ending: result.ending, shape, ambiguous: interpreter.ambiguous };
}
