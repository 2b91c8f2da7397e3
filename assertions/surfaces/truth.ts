import { FinalFailure } from '../../drivers/core/errors.ts';
import { readClusterRecord, type ClusterRun } from '../../drivers/lane/chain/cluster.ts';
import { readRecord } from '../../drivers/lane/chain/record.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import { readRunFolder } from '../../drivers/platforms/babysitter/record.ts';
import type { RunRecord } from '../../drivers/platforms/record.ts';
import { toTruth, type RunRef, type Truth } from '../../drivers/platforms/truth.ts';
import { Unobservable } from '../judge.ts';

const isFromLane = (run: RunRef): run is Run => 'target' in run;
const isFromCluster = (run: RunRef): run is ClusterRun => 'inLane' in run;

/** Outside a lane there is no driver, and a run's folder is taken to have the default format. */
export async function findRecord(run: RunRef): Promise<RunRecord | undefined> {
  if (isFromLane(run)) return readRecord(run);
  if (isFromCluster(run)) return readClusterRecord(run);
  return run.dir === undefined ? undefined : readRunFolder(run.dir);
}

export function hasTruth({ dir, truth }: RunRef): boolean {
  return dir !== undefined || truth !== undefined;
}

export async function readTruth(run: RunRef): Promise<Truth> {
  if (run.truth) return run.truth();
  const record = await findRecord(run);
  if (!record)
    throw new FinalFailure(`There is nothing to compare the page with: the run ${run.id} has no "dir".`);
  if (record.events?.length === 0)
    throw new Unobservable(`There is no journal in ${run.dir ?? ''} to compare the page with.`);
  return toTruth(record);
}
