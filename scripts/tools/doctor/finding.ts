import { toProblem, type Problem } from '../../../drivers/core/errors.ts';

export interface Finding {
  name: string;
  /** What was seen, when all is well. */
  note?: string;
  problem?: Problem;
}

/** Returns what it saw, or throws what is wrong. */
export async function look(name: string, probe: () => Promise<string> | string): Promise<Finding> {
  try {
    return { name, note: await probe() };
  } catch (error) {
    return { name, problem: toProblem(error) };
  }
}
