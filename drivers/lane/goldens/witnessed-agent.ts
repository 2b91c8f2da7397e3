import { Agent } from '../chain/agent.ts';
import type { Iteration } from '../chain/effects.ts';
import type { Turn, TurnOptions } from '../chain/turn.ts';
import { turnWitness } from '../../agents/mock/witness.ts';
import type { Run } from '../chain/run.ts';

function noting<T>({ id, target }: Run, body: () => T): T {
  return turnWitness.run((receipts) => target.turns.push({ runId: id, receipts }), body);
}

/** Keeps the receipts of each turn with its run, for a golden. */
export class WitnessedAgent extends Agent {
  override start(run: Run, options?: TurnOptions): Promise<Turn> {
    return noting(run, () => super.start(run, options));
  }

  override dispatch(run: Run, options?: TurnOptions): Promise<Iteration> {
    return noting(run, () => super.dispatch(run, options));
  }
}
