// The four proofs of an install, as checks.
import { check } from '../../core/tracer.ts';
import { CheckFailure } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import type { Job } from '../npm/client.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { requireComplete, type Excuse } from './complete.ts';
import { requireFiles, type Shipped } from './files.ts';
import type { InstalledCopy } from './installed.ts';
import { requireOrigin } from './origin.ts';
import { describeStamp, requireCommit, requireStamps } from './stamps.ts';
import type { Trail } from './trail.ts';

type Copies = readonly InstalledCopy[];

/** Without packages, only the configured commit is compared. */
export function checkStamps(
  { sandbox, request }: Job,
  copies: Copies,
  packed?: StampedPackage[],
): Promise<void> {
  const { commit } = request.install;
  const stamp = packed?.at(-1)?.stamp;
  const source = stamp ? describeStamp(stamp) : `commit ${commit?.slice(0, 9) ?? ''}`;
  return check(
    sandbox.tracer,
    'install.stamp',
    () => {
      if (copies.length === 0) throw new CheckFailure('No in-scope package is installed where it should be.');
      if (packed) requireStamps(copies, packed);
      if (commit) requireCommit(copies, commit);
    },
    () => ({ note: `${count(copies.length, 'installed copy', 'installed copies')} stamped with ${source}` }),
  );
}

export function checkComplete({ sandbox, request }: Job, copies: Copies, excused: Excuse): Promise<void> {
  return check(
    sandbox.tracer,
    'install.complete',
    () => requireComplete(copies, request, excused),
    () => ({ note: 'no in-scope package is missing' }),
  );
}

export function checkOrigin(
  { sandbox, request }: Job,
  copies: Copies,
  trail: Trail,
  cached = false,
): Promise<void> {
  const logs = [
    ...(trail.npm.installs > 0 ? ['npm'] : []),
    ...(trail.requestLog === undefined ? [] : ['origin']),
  ];
  const told = logs.map((log) => (log === 'npm' ? "npm's log" : 'the request log')).join(' and ');
  return check(
    sandbox.tracer,
    'install.origin',
    async (attach) => {
      const lines = trail.npm.retrievals.map(({ status, source }) => `${status ?? '   '} ${source}`);
      await attach("npm's requests", lines.join('\n'));
      requireOrigin(trail, copies, request.scopes);
    },
    () => ({
      note: `the scope came only from ${trail.title}, by ${told}${cached ? ' of the cached install' : ''}`,
      facts: { origin: { url: trail.origin, logs } },
    }),
  );
}

export interface Tarballs {
  find(name: string, version: string): Shipped | undefined;
  facts?: Record<string, unknown>;
}

export async function checkFiles(
  { sandbox, request }: Job,
  copies: Copies,
  read: () => Promise<Tarballs> | Tarballs,
): Promise<void> {
  await check(
    sandbox.tracer,
    'install.files',
    async () => {
      const tarballs = await read();
      const shipped = (name: string, version: string): Shipped | undefined => tarballs.find(name, version);
      return { ...tarballs, compared: await requireFiles(copies, shipped, request.install.installScripts) };
    },
    ({ compared, facts }) => ({
      note: `${count(compared, 'file matches', 'files match')} the tarballs`,
      facts,
    }),
  );
}
