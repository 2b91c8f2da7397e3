import { z } from 'zod';
import { CheckFailure, combineFailures } from '../../core/errors.ts';
import { check, type Attach } from '../../core/tracer.ts';
import { publishedVersion } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { npmLogSchema, decodeUrl, type Retrieval } from '../npm/debug-log.ts';
import { isSealed, type Seal } from '../schema.ts';
import { findBundler, describeCopy, describeWayIn, type InstalledCopy } from './installed.ts';

/** The logs of one install, and what they may show. */
export const installLogsSchema = z.object({
  /** The one allowed origin, for people. */
  title: z.string(),
  /** Where the scopes were routed. */
  origin: z.string(),
  /** How the packages were to travel: from that registry, as files given to npm, or as an installer likes. */
  carrier: z.enum(['registry', 'files', 'installer']),
  npm: npmLogSchema,
  /** What the origin itself logged meanwhile, in any format that has the request's path. */
  requestLog: z.string().optional(),
});
export type InstallLogs = z.infer<typeof installLogsSchema>;

function findScopedName({ source, folder }: Retrieval, seal: Seal): string | undefined {
  // The folder of a local file says nothing about its content.
  const inUrl = source.startsWith('file:') ? [] : [...source.matchAll(/\/(@[^/]+\/[^/?]+)/g)];
  return [folder, ...inUrl.map(([, name]) => name)].find((name) => name && isSealed(seal, name));
}

function isAllowed({ source }: Retrieval, { origin, carrier }: InstallLogs): boolean {
  return source.startsWith(decodeUrl(origin)) || (carrier !== 'registry' && source.startsWith('file:'));
}

function findLeaks(trail: InstallLogs, copies: readonly InstalledCopy[], seal: Seal): string[] {
  return trail.npm.retrievals.flatMap((retrieval) => {
    const name = findScopedName(retrieval, seal);
    if (!name || isAllowed(retrieval, trail)) return [];
    const ways = copies.filter((copy) => [copy.folder, copy.name].includes(name)).map(describeWayIn);
    const way = ways.find((one) => /URL|shrinkwrap|alias/.test(one)) ?? ways[0];
    return [
      `${name} was asked of ${retrieval.source}, not of ${trail.title}${way ? `; it came in ${way}` : ''}`,
    ];
  });
}

/** npm's cache starts empty, so a tarball that the log names was really fetched. */
function findUnlogged(trail: InstallLogs, copies: readonly InstalledCopy[]): string[] {
  const allowed = trail.npm.retrievals.filter((retrieval) => isAllowed(retrieval, trail));
  // npm 10.8 logs nothing of a file that it is handed. It puts nothing else at the top of a prefix.
  const logged = (copy: InstalledCopy): boolean =>
    (trail.carrier === 'files' && copy.ancestors.length === 0) ||
    allowed.some(({ source, folder }) =>
      trail.carrier === 'files'
        ? source.startsWith('file:') && folder === copy.folder
        : source.includes(`/${copy.name}/`) && source.includes(publishedVersion(copy.manifest)),
    );
  return copies
    .filter((copy) => {
      const bundler = findBundler(copy);
      return bundler ? !copies.includes(bundler) : trail.carrier !== 'installer' && !logged(copy);
    })
    .map(
      (copy) => `${describeCopy(copy)} did not come from ${trail.title}: it came in ${describeWayIn(copy)}`,
    );
}

function findUnserved({ npm, origin, requestLog, title }: InstallLogs, seal: Seal): string[] {
  if (requestLog === undefined) return [];
  const served = decodeUrl(requestLog);
  return npm.retrievals
    .filter((retrieval) => retrieval.source.startsWith(decodeUrl(origin)) && findScopedName(retrieval, seal))
    .map(({ source }) => source.replace(/^\w+:\/\/[^/]+/, ''))
    .filter((path) => !served.includes(path))
    .map((path) => `npm's log names ${path}, but the request log of ${title} does not`);
}

/** An allow-list: any other source of an in-scope package is a leak, whatever its name. */
export function requireOrigin(trail: InstallLogs, copies: readonly InstalledCopy[], seal: Seal): void {
  if (trail.npm.cutShort || (trail.npm.installs === 0 && trail.carrier !== 'installer')) {
    throw new CheckFailure(
      "npm's debug log is missing or cut short, so it cannot show where the packages came from.",
    );
  }
  const found = [
    ...findLeaks(trail, copies, seal),
    ...findUnlogged(trail, copies),
    ...findUnserved(trail, seal),
  ];
  if (found.length > 0) throw combineFailures([...new Set(found)]);
}

export function checkOrigin(
  { sandbox, request }: Job,
  copies: readonly InstalledCopy[],
  trail: InstallLogs,
  cached = false,
): Promise<void> {
  const logs = new Map<string, string>();
  if (trail.npm.installs > 0) logs.set('npm', "npm's log");
  if (trail.requestLog !== undefined) logs.set('origin', 'the request log');
  const prove = async (attach: Attach): Promise<void> => {
    const lines = trail.npm.retrievals.map(({ status, source }) => `${status ?? '   '} ${source}`);
    await attach("npm's requests", lines.join('\n'));
    requireOrigin(trail, copies, request);
  };
  return check(sandbox.tracer, 'install.origin', prove, () => ({
    note: `the ${request.scopes.length > 0 ? 'scope' : 'packages under test'} came only from ${trail.title}, by ${[...logs.values()].join(' and ')}${cached ? ' of the cached install' : ''}`,
    facts: { origin: { url: trail.origin, logs: [...logs.keys()] } },
  }));
}
