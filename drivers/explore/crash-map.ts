// Which changes to the disk there are, which were tried, and which did harm.
import type { Crash, Disturbance, Verb } from './case.ts';
import type { Finding } from './finding.ts';

export interface CrashCell {
  tried: number;
  harmful: number;
  findings: Set<Finding>;
}

/** All points at which one kind of command makes one kind of change. */
export interface CrashRow {
  verb: Verb;
  action: string;
  file: string;
  cells: Partial<Record<Crash, CrashCell>>;
}

export class CrashMap {
  /** Counted in each command of each program. */
  found = 0;
  tried = 0;
  /** No write could be seen, so the points are moments in time. */
  isBlind = false;
  readonly #rows = new Map<string, CrashRow>();

  get rows(): CrashRow[] {
    const order = ({ verb }: CrashRow): number => ['create', 'iterate', 'post'].indexOf(verb);
    return [...this.#rows.values()].sort(
      (a, b) => order(a) - order(b) || a.file.localeCompare(b.file) || a.action.localeCompare(b.action),
    );
  }

  plan(disturbances: readonly Disturbance[]): void {
    for (const disturbance of disturbances) {
      this.#findCell(disturbance);
      if (disturbance.crash === 'kill') this.found++;
      this.isBlind ||= !disturbance.point;
    }
  }

  note(disturbance: Disturbance, finding?: Finding): void {
    const cell = this.#findCell(disturbance);
    cell.tried++;
    if (disturbance.crash === 'kill') this.tried++;
    if (!finding) return;
    cell.harmful++;
    cell.findings.add(finding);
  }

  replaceFindings(merged: Map<Finding, Finding>): void {
    for (const cell of this.rows.flatMap(({ cells }) => Object.values(cells)))
      cell.findings = new Set([...cell.findings].map((finding) => merged.get(finding) ?? finding));
  }

  #findCell({ verb, crash = 'kill', point }: Disturbance): CrashCell {
    const { action = 'any moment', file = '' } = point ?? {};
    const key = `${verb} ${action} ${file}`;
    const row = this.#rows.get(key) ?? { verb, action, file, cells: {} };
    this.#rows.set(key, row);
    return (row.cells[crash] ??= { tried: 0, harmful: 0, findings: new Set() });
  }
}
