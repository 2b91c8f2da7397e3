// Lists the crashes and the races of one program, the most telling first.
import { CRASHES, type Crash, type Disturbance, type Point } from './case.ts';
import { draw } from './generate.ts';
import type { SurveyedStep } from './worker.ts';

/** The kills that each command gets if no write can be seen. */
const MOMENTS = 12;

/** Every point gets a kill before it gets anything else. */
const DELAY: Record<Crash, number> = { kill: 0, full: 0.6, tear: 1.2, fail: 1.5 };

function applies(crash: Crash, { action }: Point): boolean {
  if (crash === 'tear') return action === 'write';
  return crash !== 'full' || ['create', 'write', 'mkdir', 'copy', 'link'].includes(action);
}

/** Sorts by how many of the same group came before, so that every group is met early. `met` lasts across programs. */
function spread(
  seed: number,
  met: Map<string, number>,
  candidates: { disturbance: Disturbance; group: string; delay: number }[],
): Disturbance[] {
  const chance = ({ step, point, afterMs }: Disturbance): number =>
    draw(seed, JSON.stringify([step, point ?? afterMs]));
  return candidates
    .sort((a, b) => chance(a.disturbance) - chance(b.disturbance))
    .map(({ disturbance, group, delay }) => {
      const earlier = met.get(group) ?? 0;
      met.set(group, earlier + 1);
      return { disturbance, rank: earlier + delay };
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ disturbance }) => disturbance);
}

export function listCrashes(seed: number, steps: SurveyedStep[], met: Map<string, number>): Disturbance[] {
  if (steps.every(({ points }) => points.length === 0))
    return Array.from({ length: MOMENTS }).flatMap((_, moment) =>
      steps.flatMap(({ verb, ms }, step): Disturbance[] => {
        // A command writes late in its life, after it has loaded.
        const share = 1 - draw(seed, step, moment) ** 2;
        return ms === undefined ? [] : [{ step, verb, crash: 'kill', afterMs: Math.floor(ms * share) }];
      }),
    );
  const candidates = steps.flatMap(({ verb, points }, step) =>
    points.flatMap((point) =>
      CRASHES.filter((crash) => applies(crash, point)).map((crash) => ({
        disturbance: { step, verb, point, crash },
        group: `${crash} ${verb} ${point.action} ${point.file}`,
        // An empty folder more or less seldom matters.
        delay: DELAY[crash] + (point.action === 'mkdir' ? 1 : 0),
      })),
    ),
  );
  return spread(seed, met, candidates);
}

/** The first command is paused before each of its changes in turn, while its rival runs. */
export function listRaces(seed: number, steps: SurveyedStep[], met: Map<string, number>): Disturbance[] {
  const candidates = steps.flatMap(({ verb, points, rivals }, step) => {
    const pauses = points.filter(({ action }) => action !== 'write');
    return rivals.flatMap((rival) =>
      (pauses.length > 0 ? pauses : [undefined]).map((point) => ({
        disturbance: { step, verb, point, rival },
        group: `${step} ${verb} ${rival}`,
        delay: 0,
      })),
    );
  });
  return spread(seed, met, candidates);
}
