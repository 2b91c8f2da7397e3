import { existsSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Blocked } from '../support/errors.ts';

/** The one temp folder of a run. It holds every sandbox, and what the run's processes tell each other. */
export interface Site {
  root: string;
  /** Every process that was started. */
  ledger: string;
  /** Every check and test, as it happens. */
  records: string;
}

export function siteAt(root: string): Site {
  return { root, ledger: path.join(root, 'ledger.jsonl'), records: path.join(root, 'records.jsonl') };
}

export async function createSite(): Promise<Site> {
  // The real path, since platforms report real paths and macOS reaches its temp folder through a link.
  const parent = await realpath(tmpdir()).catch(() => {
    throw new Blocked(
      `The temp folder ${tmpdir()} does not exist.`,
      'Create it, or set TMPDIR to another folder.',
    );
  });
  for (let dir = parent, last = ''; dir !== last; last = dir, dir = path.dirname(dir)) {
    const modules = path.join(dir, 'node_modules');
    if (existsSync(modules)) {
      throw new Blocked(
        `${modules} lies above the temp folder, so installed packages could load what they do not declare.`,
        'Set TMPDIR to a folder with no node_modules above it.',
      );
    }
  }
  return siteAt(await mkdtemp(path.join(parent, 'pe2e-')));
}
