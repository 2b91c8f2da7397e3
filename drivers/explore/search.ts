// The search: one stream of cases for each kind, all on one pool of workers.
import { availableParallelism } from 'node:os';
import { sha256 } from '../core/files.ts';
import type { Step } from '../platforms/program.ts';
import type { Case, Kind } from './case.ts';
import { CrashMap } from './crash-map.ts';
import { listCrashes, listRaces } from './disturbances.ts';
import { describeFailure, type Finding } from './finding.ts';
import { generateCase, ONE_TASK } from './generate.ts';
import { Pool, SHARES, Stopped } from './pool.ts';
import type { Subject } from './subject.ts';
import { mergeFindings, Triage } from './triage.ts';
import type { Outcome } from './worker.ts';

export interface SearchOptions {
  seed: number;
  kinds: readonly Kind[];
  /** Of all kinds and all shards together. */
  cases?: number;
  shard?: { index: number; total: number };
  cores?: number;
  /** False runs every case from its start to its end, for the benchmark. */
  share?: boolean;
  onFinding?: (finding: Finding) => void;
  onCase?: () => void;
}

/** A stream ends after this many programs in a row that give no case. */
const BARREN = { programs: 200, surveys: 12 };
const REMEMBERED = 5000;
const TWO_TASKS: Step = { type: 'parallel', steps: [ONE_TASK, { type: 'task', prompt: 't2' }] };

interface Planned {
  one: Case;
  safe?: Set<string>;
}

/** How many of `total` cases each kind gets. */
function divide(total: number, kinds: readonly Kind[]): Record<Kind, number> {
  const given = { programs: 0, crashes: 0, races: 0 };
  const whole = kinds.reduce((sum, kind) => sum + SHARES[kind], 0);
  let [share, before] = [0, 0];
  for (const kind of kinds) {
    share += SHARES[kind] / whole;
    given[kind] = Math.round(total * share) - before;
    before += given[kind];
  }
  return given;
}

export class Search {
  /** The cases that had a result. */
  readonly cases: Record<Kind, number> = { programs: 0, crashes: 0, races: 0 };
  readonly crashMap = new CrashMap();
  /** Why a kind had nothing to try. */
  readonly obstacles: Partial<Record<Kind, string>> = {};
  /** Cases in which a command was late while the machine was too busy to tell why. */
  inconclusive = 0;
  readonly #subject: Subject;
  readonly #options: SearchOptions;
  readonly #pool: Pool;
  readonly #triages: Map<Kind, Triage>;
  #isOver = false;

  constructor(subject: Subject, options: SearchOptions) {
    [this.#subject, this.#options] = [subject, options];
    this.#pool = new Pool(subject, options.cores ?? availableParallelism());
    this.#triages = new Map(
      options.kinds.map((kind) => [kind, new Triage(kind, this.#pool, subject.constructs)]),
    );
  }

  /** Failures that did not show again, or that the end of the search cut off. */
  get dismissed(): number {
    return [...this.#triages.values()].reduce((sum, { dismissed }) => sum + dismissed, 0);
  }

  /** A few cases do not go round all kinds and all shards. */
  isAskedFor(kind: Kind): boolean {
    return this.#findLimit(kind) >= (this.#options.shard?.index ?? 1);
  }

  #findLimit(kind: Kind): number {
    const { cases, kinds } = this.#options;
    return cases === undefined ? Infinity : divide(cases, kinds)[kind];
  }

  /** Starts no more cases. Those that have begun end, and their findings are shrunk. */
  windDown(): void {
    this.#isOver = true;
    this.#pool.windDown();
  }

  stop(): void {
    this.#isOver = true;
    this.#pool.stop();
  }

  async run(): Promise<Finding[]> {
    const streams = [...this.#triages].map(([kind, triage]) =>
      this.#runStream(kind, triage, this.#findLimit(kind)).catch((error: unknown) => {
        this.stop();
        throw error;
      }),
    );
    await Promise.allSettled(streams);
    await Promise.all(streams);
    const merged = mergeFindings([...this.#triages.values()].flatMap(({ findings }) => findings));
    this.crashMap.replaceFindings(merged);
    return [...new Set(merged.values())];
  }

  /**
   * Results are taken in the order of their cases, and a program is chosen only once all but the last few before it
   * are taken. So what is skipped as known depends on neither timing nor the number of cores.
   */
  async #runStream(kind: Kind, triage: Triage, limit: number): Promise<void> {
    const { shard: { index: own, total } = { index: 1, total: 1 } } = this.#options;
    const taken: Promise<void>[] = [];
    const running = new Set<Promise<unknown>>();
    let [index, last] = [0, Promise.resolve()];
    try {
      if (!this.isAskedFor(kind)) return;
      for await (const { one, safe } of kind === 'programs'
        ? this.#listPrograms(triage)
        : this.#listDisturbed(kind)) {
        // Shards find other things, and so skip other programs. So programs are dealt out before that.
        if (kind === 'programs' || index % total === own - 1) {
          const result = this.#pool.run(kind, false, (worker) => worker.run(one, { safe }));
          const settled: Promise<unknown> = Promise.allSettled([result]).then(() => running.delete(settled));
          running.add(settled);
          last = last.then(() =>
            result.then((outcome) => this.#take(kind, triage, one, outcome), ignoreStop),
          );
          last.catch(() => this.stop());
          if (kind === 'programs') taken.push(last);
        }
        index++;
        const reached = kind === 'programs' ? index * total + own - 1 : index;
        if (reached >= limit || this.#isOver) break;
        const width = Math.min(4 + Math.floor(index / 8), 64);
        if (taken.length >= width) await taken.shift();
        if (running.size >= 64) await Promise.race(running);
      }
    } catch (error) {
      ignoreStop(error);
    } finally {
      await Promise.all(running);
      await last;
    }
  }

  async #take(kind: Kind, triage: Triage, one: Case, outcome: Outcome): Promise<void> {
    const { violation, script, hit, inconclusive } = outcome;
    if (inconclusive) {
      this.inconclusive++;
      return;
    }
    this.cases[kind]++;
    if (kind === 'programs') triage.remember(one, outcome);
    const before = triage.findings.length;
    const finding = violation && (await triage.take({ case: one, violation, script }));
    if (one.disturbance?.crash && hit !== undefined) this.crashMap.note(one.disturbance, finding);
    if (finding && triage.findings.length > before) this.#options.onFinding?.(finding);
    this.#options.onCase?.();
  }

  *#listPrograms(triage: Triage): Generator<Planned> {
    const { seed, shard: { index: own, total } = { index: 1, total: 1 } } = this.#options;
    const seen = new Set<string>();
    for (let index = own - 1, barren = 0; barren < BARREN.programs; index += total) {
      const one = generateCase(seed, index, this.#subject.constructs);
      const print = sha256(JSON.stringify(one)).slice(0, 16);
      barren = seen.has(print) || triage.foresee(one) ? barren + 1 : 0;
      if (seen.size < REMEMBERED) seen.add(print);
      if (barren === 0) yield { one };
    }
  }

  /** The plainest programs come first, since their findings need no shrinking. */
  async *#listDisturbed(kind: Kind): AsyncGenerator<Planned> {
    const { seed, share = true } = this.#options;
    const { constructs } = this.#subject;
    const plain = [...(kind === 'races' && constructs.includes('parallel') ? [TWO_TASKS] : []), ONE_TASK];
    const met = new Map<string, number>();
    for (let index = 0, barren = 0; barren < BARREN.surveys; index++) {
      const program = plain[index];
      const one = program ? { program } : generateCase(seed + 1, index - plain.length, constructs);
      const safe = share ? new Set<string>() : undefined;
      const { violation, inconclusive, steps } = await this.#pool.run(kind, false, (worker) =>
        worker.run(one, { survey: true, safe }),
      );
      // What breaks without a disturbance is a finding of the programs.
      const list = kind === 'crashes' ? listCrashes : listRaces;
      const disturbances = violation || inconclusive ? [] : list(seed, steps, met);
      barren = disturbances.length > 0 ? 0 : barren + 1;
      if (barren > 0)
        this.obstacles[kind] ??= violation
          ? describeFailure({ case: one, violation })
          : inconclusive
            ? 'A command outlasted timeouts.commandMs.'
            : 'The driver starts no command that could be disturbed.';
      if (kind === 'crashes') this.crashMap.plan(disturbances);
      for (const disturbance of disturbances) yield { one: { ...one, disturbance }, safe };
    }
  }
}

function ignoreStop(error: unknown): void {
  if (!(error instanceof Stopped)) throw error;
}
