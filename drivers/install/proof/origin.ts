import { inScope } from '../schema.ts';
import { CheckFailure, combineFailures } from '../../core/errors.ts';
import { plain, type Retrieval } from '../npm/debug-log.ts';
import { describeCopy, nameOf, type InstalledCopy } from './installed.ts';
import type { Trail } from './trail.ts';
import { bundlerOf, wayIn } from './way-in.ts';

function packageOf({ source, folder }: Retrieval, scopes: readonly string[]): string | undefined {
  // The folder of a local file says nothing about its content.
  const inUrl = source.startsWith('file:') ? [] : [...source.matchAll(/\/(@[^/]+\/[^/?]+)/g)];
  return [folder, ...inUrl.map(([, name]) => name)].find((name) => name && inScope(scopes, name));
}

function isAllowed({ source }: Retrieval, { origin, carrier }: Trail): boolean {
  return source.startsWith(plain(origin)) || (carrier !== 'registry' && source.startsWith('file:'));
}

function leaks(trail: Trail, copies: readonly InstalledCopy[], scopes: readonly string[]): string[] {
  return trail.npm.retrievals.flatMap((retrieval) => {
    const name = packageOf(retrieval, scopes);
    if (!name || isAllowed(retrieval, trail)) return [];
    const ways = copies.filter((copy) => [copy.folder, nameOf(copy)].includes(name)).map(wayIn);
    const way = ways.find((one) => /URL|shrinkwrap|alias/.test(one)) ?? ways[0];
    return [
      `${name} was asked of ${retrieval.source}, not of ${trail.title}${way ? `; it came in ${way}` : ''}`,
    ];
  });
}

/** npm's cache starts empty, so a tarball that the log names was really fetched. */
function unaccounted(trail: Trail, copies: readonly InstalledCopy[]): string[] {
  const allowed = trail.npm.retrievals.filter((retrieval) => isAllowed(retrieval, trail));
  const logged = (copy: InstalledCopy): boolean =>
    allowed.some(({ source, folder }) =>
      trail.carrier === 'files'
        ? source.startsWith('file:') && folder === copy.folder
        : source.split(`/${nameOf(copy)}/`)[1]?.includes(copy.manifest.version ?? '?'),
    );
  return copies
    .filter((copy) => {
      const bundler = bundlerOf(copy);
      return bundler ? !copies.includes(bundler) : trail.carrier !== 'installer' && !logged(copy);
    })
    .map((copy) => `${describeCopy(copy)} did not come from ${trail.title}: it came in ${wayIn(copy)}`);
}

function unserved({ npm, origin, requestLog, title }: Trail, scopes: readonly string[]): string[] {
  if (requestLog === undefined) return [];
  const served = plain(requestLog);
  return npm.retrievals
    .filter((retrieval) => retrieval.source.startsWith(plain(origin)) && packageOf(retrieval, scopes))
    .map(({ source }) => source.replace(/^\w+:\/\/[^/]+/, ''))
    .filter((path) => !served.includes(path))
    .map((path) => `npm's log names ${path}, but the request log of ${title} does not`);
}

/** An allow-list: any other source of an in-scope package is a leak, whatever its name. */
export function requireOrigin(
  trail: Trail,
  copies: readonly InstalledCopy[],
  scopes: readonly string[],
): void {
  if (trail.npm.cutShort || (trail.npm.installs === 0 && trail.carrier !== 'installer')) {
    throw new CheckFailure(
      "npm's debug log is missing or cut short, so it cannot show where the packages came from.",
    );
  }
  const found = [...leaks(trail, copies, scopes), ...unaccounted(trail, copies), ...unserved(trail, scopes)];
  if (found.length > 0) throw combineFailures([...new Set(found)]);
}
