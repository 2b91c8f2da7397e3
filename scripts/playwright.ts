// Playwright is a peer, and Yarn installs no peers.
import { createRequire } from 'node:module';
import { Blocked, hasCode } from '../drivers/core/errors.ts';
import { ownManifest } from '../drivers/core/own-files.ts';

export const PLAYWRIGHT = '@playwright/test';

export function unfitPlaywright(why: string): Blocked {
  return new Blocked(
    `${PLAYWRIGHT} ${why}.`,
    `Add ${PLAYWRIGHT}@${ownManifest().peerDependencies[PLAYWRIGHT]} to your dev dependencies.`,
  );
}

/** The script of its command line. Without Playwright, the run is blocked. */
export function playwrightCli(): string {
  try {
    return createRequire(import.meta.url).resolve(`${PLAYWRIGHT}/cli`);
  } catch (error) {
    throw hasCode(error, 'MODULE_NOT_FOUND') ? unfitPlaywright('is not installed') : error;
  }
}
