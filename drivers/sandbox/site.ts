import { existsSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Blocked } from '../support/errors.ts';
import { sha256 } from '../support/files.ts';

/** The one temp folder of a run. It holds every sandbox, and what the run's processes tell each other. */
export interface Site {
  root: string;
  /** Every process that was started. */
  ledger: string;
  /** Every check and test, as it happens. */
  records: string;
  /** Secrets that came to be during the run, for the scan at its end. */
  secrets: string;
  /** Who made it, so that a later run can tell when it is abandoned. */
  owner: string;
  /** Exists once nothing more may be started in it. */
  closed: string;
  /** Exists when it must not be removed, since a process may still be using it. */
  kept: string;
  /** Exists when the user asked to keep the sandboxes, and lists them. */
  keeping: string;
}

export const SITE_PREFIX = 'pe2e-';

export function siteAt(root: string): Site {
  const file = (name: string): string => path.join(root, name);
  return {
    root,
    ledger: file('ledger.jsonl'),
    records: file('records.jsonl'),
    secrets: file('secrets.jsonl'),
    owner: file('owner.json'),
    closed: file('closed'),
    kept: file('kept'),
    keeping: file('keeping.jsonl'),
  };
}

/** A number for `Os.tagged`. That of a sandbox begins with that of its site. */
export function tagOf(site: Site, root: string): string {
  const digits = (text: string): string => String(BigInt(`0x${sha256(text)}`)).slice(-9);
  return `1${digits(site.root)}${root === site.root ? '' : digits(root)}`;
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
  return siteAt(await mkdtemp(path.join(parent, SITE_PREFIX)));
}
