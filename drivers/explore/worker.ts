// Runs cases, one after another, in a sandbox of its own.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { normalise, type Case, type Point, type Rival, type Verb } from './case.ts';
import { fingerprintDisk, readDisk, restoreDisk, type Disk } from './disk.ts';
import { Broken, Drive, PROCESS_FILE, startState, type RunState } from './drive.ts';
import { ONE_TASK } from './generate.ts';
import type { Violation } from './judge.ts';
import { writeScript } from './script.ts';
import type { Subject } from './subject.ts';
import { Overdue, WatchedSandbox } from './watched-sandbox.ts';

/** One command of an undisturbed run. */
export interface SurveyedStep {
  verb: Verb;
  points: Point[];
  rivals: Rival[];
  /** Undefined if the driver started no process for it. */
  ms?: number;
}

export interface Outcome {
  violation?: Violation;
  /** The plain commands of a run from the start that broke an invariant. */
  script?: string;
  /** The file that the disturbance met. It is empty for one without a point, and missing if it came too late. */
  hit?: string;
  /** A command was late while the machine was too busy to tell why. The case shows nothing. */
  inconclusive?: boolean;
  steps: SurveyedStep[];
}

export interface RunOptions {
  /** Lists the points of each command. */
  survey?: boolean;
  /** Fingerprints of states from which this program is known to end well. With it, the case may start from a copy. */
  safe?: Set<string>;
}

/** A healthy command must take less than this share of the limit, or lateness proves nothing. */
const HEADROOM = 1 / 5;
const PROGRAMS_KEPT = 4;

export class Worker {
  readonly sandbox: WatchedSandbox;
  readonly #subject: Subject;
  /** For each recent program, the state before each command. A copy returns to the same path, which files may name. */
  readonly #copies = new Map<string, { disk: Disk; state: RunState }[]>();

  constructor(subject: Subject, sandbox: Sandbox) {
    this.#subject = subject;
    this.sandbox = WatchedSandbox.around(sandbox);
  }

  async run(one: Case, options: RunOptions = {}): Promise<Outcome> {
    const outcome: Outcome = { steps: [] };
    try {
      await this.#drive(one, options, outcome);
      return outcome;
    } catch (error) {
      if (!(error instanceof Broken || error instanceof Overdue)) throw error;
      const script = options.safe ? undefined : writeScript(this.sandbox, this.#subject.render(one.program));
      outcome.hit ??= this.sandbox.takeProbeNotes().hit ?? '';
      if (error instanceof Broken) return { ...outcome, script, violation: error.violation };
      if (!(await this.#isResponsive())) return { ...outcome, inconclusive: true };
      const [what, expected] = ['a command never ends', 'that every command ends'];
      return {
        ...outcome,
        script,
        violation: { invariant: 'progress', what, expected, seen: error.message, hung: true },
      };
    }
  }

  /** Times the creation of a fresh run, which no earlier state can hold up. */
  async #isResponsive(): Promise<boolean> {
    const one = { program: ONE_TASK };
    this.#reset(one);
    await using started = this.#subject.start(this.sandbox);
    const drive = new Drive(this.#subject, this.sandbox, await started.platform(), one, startState());
    const from = performance.now();
    await drive.step().catch(() => undefined);
    return performance.now() - from < this.#subject.commandMs * HEADROOM;
  }

  #reset({ program }: Case, disk?: Disk): void {
    const { sandbox } = this;
    sandbox.commands = [];
    restoreDisk(sandbox.root, disk);
    writeFileSync(path.join(sandbox.project, PROCESS_FILE), this.#subject.render(program));
  }

  #findCopies(one: Case): { disk: Disk; state: RunState }[] {
    const key = JSON.stringify(normalise(one));
    const copies = this.#copies.get(key) ?? [];
    this.#copies.delete(key);
    this.#copies.set(key, copies);
    for (const old of [...this.#copies.keys()].slice(0, -PROGRAMS_KEPT)) this.#copies.delete(old);
    return copies;
  }

  async #drive(one: Case, { survey, safe }: RunOptions, outcome: Outcome): Promise<void> {
    const { sandbox } = this;
    const { disturbance } = one;
    const copies = safe ? this.#findCopies(one) : [];
    const from = disturbance && copies[Math.min(disturbance.step, copies.length - 1)];
    this.#reset(one, from?.disk);
    await using started = this.#subject.start(sandbox);
    const drive = new Drive(
      this.#subject,
      sandbox,
      await started.platform(),
      one,
      from?.state ?? startState(),
    );
    const { state } = drive;
    // A server holds state that no copy of the disk has.
    const known = sandbox.services.length === 0 ? safe : undefined;
    sandbox.services.length = 0;
    const visited: string[] = [];
    let isDisturbed = false;

    /** Notes the present state, and says whether the rest of the run is known to end well from it. */
    const isKnown = (): boolean => {
      if (!known) return false;
      const disk = readDisk(sandbox.root);
      if (!isDisturbed) copies[state.step] ??= { disk, state: structuredClone(state) };
      const print = `${state.step} ${state.iterationsDue} ${state.answers.length} ${fingerprintDisk(sandbox.root, disk)}`;
      visited.push(print);
      return isDisturbed && known.has(print);
    };

    for (let verb = drive.next; verb && !isKnown(); verb = drive.next) {
      if (state.step !== disturbance?.step || isDisturbed) {
        const [{ rivals }, before] = [drive, sandbox.commands.length];
        await drive.step(survey ? { probe: 'watch' } : {});
        const ms = sandbox.commands[before]?.ms;
        if (survey) outcome.steps.push({ verb, rivals, ms, points: sandbox.takeProbeNotes().points });
        continue;
      }
      isDisturbed = true;
      const before = sandbox.commands.length;
      if (disturbance.rival) await drive.race(disturbance);
      const retry = disturbance.crash && (await drive.crash(disturbance));
      const wasMet = disturbance.rival
        ? !disturbance.point
        : sandbox.commands[before]?.killed && !disturbance.point;
      outcome.hit = sandbox.takeProbeNotes().hit ?? (wasMet ? '' : undefined);
      if (retry && isKnown()) break;
      await retry?.();
    }
    for (const print of visited) known?.add(print);
  }
}
