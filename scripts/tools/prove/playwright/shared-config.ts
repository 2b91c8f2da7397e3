// What the processes of a shared run know about it.
import { readFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import type { PlaywrightTestConfig } from '@playwright/test';

export const SHARED_CONFIG_VARIABLE = 'PLATFORM_E2E_SHARED_CONFIG';

export interface SharedConfig extends PlaywrightTestConfig {
  metadata: { platformConfig: string; savedCases?: string; lanes: { envFile: string; log: string }[] };
}

/** A line on the runner's stdout, with the index of a lane. */
export type LaneEvent = `lane ${number} ${'begun' | 'failed' | 'ended'}`;

/** Marks a lane's copy of the standard suites. It has no letters, which a fault's pattern could match. */
export const laneTag = (index: number): string => `@_${index}_`;

/** A test's title as it is in a lane of its own, and so in the known defects. */
export const removeLaneTag = (title: string): string => title.replace(/^@_\d+_ › /, '');

/** The config holds RegExps, so its file is not JSON. */
export function readSharedConfig(): SharedConfig {
  return deserialize(readFileSync(process.env[SHARED_CONFIG_VARIABLE] ?? '')) as SharedConfig;
}
