// Turns failed cases into findings: it groups them by cause, runs them again from the start, and shrinks them.
import type { Construct } from '../platforms/program.ts';
import { classify, KINDS, type Case, type Kind } from './case.ts';
import { explains, listCauses, toFinding, type Failure, type Finding } from './finding.ts';
import { predict } from './model.ts';
import { Stopped, type Pool } from './pool.ts';
import { contains } from './shape.ts';
import { listSmallerCases, measureCase } from './shrink.ts';
import type { Outcome, RunOptions } from './worker.ts';

/** The runs from the start that a failure gets to show again. */
export const RERUNS: Record<Kind, number> = { programs: 3, crashes: 3, races: 5 };
const REMEMBERED = 2000;

/** The same disturbance at each place of a run that has such a command and such a change. */
export function moveDisturbance(
  to: Case,
  { disturbance }: Case,
  { steps }: Outcome,
  anyPoint = false,
): Case[] {
  const { verb, point, rival, crash } = disturbance ?? {};
  return steps.flatMap((surveyed, step) => {
    if (!disturbance || surveyed.verb !== verb || (rival && !surveyed.rivals.includes(rival))) return [];
    const fits = surveyed.points.filter(({ action, file }) =>
      anyPoint ? crash !== 'tear' || action === 'write' : action === point?.action && file === point.file,
    );
    return (point ? fits : [undefined]).map((moved) => ({
      ...to,
      disturbance: { ...disturbance, step, point: moved },
    }));
  });
}

/** Each kind has its own, and hands it one failure at a time. So the findings do not depend on timing. */
export class Triage {
  readonly findings: Finding[] = [];
  /** Failures that did not show again, and that something else than the platform may have caused. */
  dismissed = 0;
  readonly #kind: Kind;
  readonly #pool: Pool;
  readonly #constructs: readonly Construct[];
  readonly #outcomes = new Map<string, Outcome>();

  constructor(kind: Kind, pool: Pool, constructs: readonly Construct[]) {
    [this.#kind, this.#pool, this.#constructs] = [kind, pool, constructs];
  }

  /** The finding that a program is bound to show again, if any. */
  foresee(one: Case): Finding | undefined {
    if (one.disturbance) return undefined;
    const { shape } = predict(one);
    return this.findings.find(({ shapes }) => shapes.some((part) => contains(shape, part)));
  }

  /** Spares the shrinking of later failures a run. */
  remember(one: Case, outcome: Outcome): void {
    if (this.#outcomes.size < REMEMBERED) this.#outcomes.set(JSON.stringify(one), outcome);
  }

  async take(failure: Failure): Promise<Finding | undefined> {
    const known = this.#findKnown(failure);
    if (known) return this.#add(known, failure);
    const finding = toFinding(failure);
    try {
      // A program ran from the start already, and its shrinking will run it many times more.
      if (this.#kind !== 'programs' || failure.violation.hung)
        if (!(await this.#confirm(finding))) return this.#dismiss();
      if (finding.violation.hung) this.#pool.knowsHang = true;
      const same = await this.#shrink(finding);
      if (same) return this.#add(same, finding);
      if (this.#kind === 'programs' && !finding.violation.hung && !(await this.#confirm(finding)))
        return this.#dismiss();
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      // It may be a known one in another form. Still, the search must not pass.
      const isEvident =
        finding.script && (finding.violation.invariant !== 'progress' || finding.showed[0] > 1);
      if (!isEvident || this.findings.length > 0) return this.#dismiss();
      finding.isUnshrunk = true;
    }
    this.findings.push(finding);
    this.#add(finding, finding);
    if (failure.case.disturbance) for (const cause of listCauses(failure)) finding.causes.add(cause);
    return finding;
  }

  #dismiss(): Finding | undefined {
    this.dismissed++;
    return undefined;
  }

  #findKnown(failure: Failure): Finding | undefined {
    return failure.case.disturbance
      ? this.findings.find((one) => explains(one, failure))
      : this.foresee(failure.case);
  }

  #add(finding: Finding, failure: Failure): Finding {
    finding.cases++;
    if (failure.case.disturbance) finding.symptoms.add(failure.violation.what);
    if (failure.case.disturbance || failure === finding)
      for (const cause of listCauses(failure)) finding.causes.add(cause);
    if (!failure.case.disturbance && !this.foresee(failure.case))
      finding.shapes.push(predict(failure.case).shape);
    return finding;
  }

  #run(one: Case, options?: RunOptions): Promise<Outcome> {
    return this.#pool.run(this.#kind, true, (worker) => worker.run(one, options));
  }

  async #recall(one: Case, options?: RunOptions): Promise<Outcome> {
    const outcome = this.#outcomes.get(JSON.stringify(one)) ?? (await this.#run(one, options));
    if (!outcome.inconclusive) this.remember(one, outcome);
    return outcome;
  }

  /** A failed command must fail again, since the machine may have caused it. A wrong record is evidence by itself. */
  async #confirm(finding: Finding): Promise<boolean> {
    let [times, runs] = [1, 1];
    while (runs <= RERUNS[this.#kind] && (times < runs || runs === 1)) {
      const { violation, script } = await this.#run(finding.case);
      runs++;
      if (!violation) continue;
      if (times++ === 1) Object.assign(finding, { violation, script });
    }
    finding.showed = [times, runs];
    // The first run of a crash starts from a copy, which a platform need not accept.
    return times > 1 || (finding.violation.invariant !== 'progress' && this.#kind !== 'crashes');
  }

  /** Gives a known finding if this one turns out to be a form of it. */
  async #shrink(finding: Finding): Promise<Finding | undefined> {
    for (let isSmaller = true; isSmaller;) {
      isSmaller = false;
      for await (const one of this.#listCandidates(finding.case)) {
        const { violation, script } = await this.#recall(one);
        if (!violation || (one.disturbance && violation.what !== finding.violation.what)) continue;
        const known = this.foresee(one);
        if (known) return known;
        Object.assign(finding, { case: one, violation, script });
        isSmaller = true;
        break;
      }
    }
    return this.findings.find((one) => explains(one, finding));
  }

  async *#listCandidates(one: Case): AsyncGenerator<Case> {
    for (const smaller of listSmallerCases(one, this.#constructs)) {
      if (!one.disturbance) yield smaller;
      else {
        const survey = await this.#recall(smaller, { survey: true });
        if (!survey.violation) yield* moveDisturbance(smaller, one, survey);
      }
    }
  }
}

/** Drops each finding that a simpler one accounts for, such as a race that only repeats a command. */
export function mergeFindings(findings: readonly Finding[]): Map<Finding, Finding> {
  const rank = ({ case: one }: Finding): number => KINDS.indexOf(classify(one)) * 1e6 + measureCase(one);
  const merged = new Map<Finding, Finding>();
  for (const finding of findings.toSorted((a, b) => rank(a) - rank(b))) {
    const forms = [...finding.causes].map((what) => ({
      ...finding,
      violation: { ...finding.violation, what },
    }));
    const simpler = [...merged.values()].find((one) => forms.some((form) => explains(one, form)));
    if (simpler) simpler.cases += finding.cases;
    for (const what of finding.symptoms) simpler?.symptoms.add(what);
    merged.set(finding, simpler ?? finding);
  }
  return merged;
}
