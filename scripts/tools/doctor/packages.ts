// What stage 1 needs: built packages, and the way to their registries. No script of the checkout is run.
import { hasScript, listBins, type Manifest } from '../../../drivers/install/manifest.ts';
import type { Job } from '../../../drivers/install/npm/client.ts';
import { npmFailure } from '../../../drivers/install/npm/failure.ts';
import { askOnce, neededRegistries } from '../../../drivers/install/npm/reach.ts';
import { readContents, type Contents } from '../../../drivers/install/pack/contents.ts';
import { requireEntryPoints } from '../../../drivers/install/pack/entry-points.ts';
import { askRegistry, requireToken } from '../../../drivers/install/npm/route.ts';
import { resolveClosure } from '../../../drivers/install/source/closure.ts';
import type { RoutedSettings } from '../../../drivers/install/schema.ts';
import { Blocked, CheckFailure, toProblem } from '../../../drivers/core/errors.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { look, type Finding } from './machine.ts';

const hideCredentials = (url: string): string => url.replace(/\/\/[^/]*@/, '//');

/** Bins by the field of the config that names them. */
export type NamedBins = Record<string, string | undefined>;

function requireBins({ request }: Job, manifests: readonly Manifest[], named: NamedBins): void {
  // An installer can make any bin, and those in a folder may not be built yet.
  if (request.install.mode === 'installer' || manifests.some(({ directories }) => directories?.bin)) return;
  const declared = [...new Set(manifests.flatMap((manifest) => Object.keys(listBins(manifest))))];
  for (const [field, bin] of Object.entries(named)) {
    if (bin === undefined || bin === 'node' || declared.includes(bin)) continue;
    throw new CheckFailure(`${field} names the bin "${bin}", which none of the packages has.`, {
      seen: `they have ${list(declared) || 'no bins'}`,
      fix: 'Add its package to "packages", or correct the name.',
    });
  }
}

async function requireBuilt(job: Job, manifests: Manifest[], bins: NamedBins): Promise<string> {
  const { request } = job;
  const { packages } = await resolveClosure(request);
  manifests.push(...packages.map(({ manifest }) => manifest));
  // These may build themselves as they are packed.
  const later = packages.filter(
    ({ kind, manifest }) =>
      kind === 'folder' && request.install.packScripts && hasScript(manifest, 'prepack', 'prepare'),
  );
  const asTheyAre = { ...request, install: { ...request.install, packScripts: false } };
  const contents: Contents[] = [];
  for (const source of packages.filter((one) => !later.includes(one)))
    contents.push(await readContents({ ...job, request: asTheyAre }, source));
  requireEntryPoints(contents);
  requireBins(job, manifests, bins);
  const unknown = later.length ? `; ${later.length} more with a pack script, which was not run` : '';
  return `${count(contents.length, 'package')} built${unknown}`;
}

async function requireAnswer(job: Job, registry: string, name: string): Promise<void> {
  const answer = await askOnce(registry, name, await job.settings());
  if (typeof answer === 'string')
    throw new Blocked(
      `The registry ${hideCredentials(registry)} cannot be reached (${answer}).`,
      'Check the network, and the registry, proxy and cafile in your npm config.',
    );
  if (answer === 401 || answer === 403)
    throw new Blocked(
      `The registry ${hideCredentials(registry)} answers HTTP ${answer} for ${name}.`,
      'Put a valid token for it into your npm config.',
    );
}

export async function checkSource(job: Job, bins: NamedBins): Promise<Finding[]> {
  const { scopes, install } = job.request;
  const manifests: Manifest[] = [];
  const built = await look('packages', () => requireBuilt(job, manifests, bins));
  if (built.problem) built.problem.fix ??= 'Correct that package.json, or the entry packages in the config.';
  const routing = await look('registry', async () => {
    const needed = neededRegistries(manifests, job.request, await job.settings());
    for (const [registry, name] of needed) await requireAnswer(job, registry, name);
    const others = needed.size
      ? `; other packages from ${list([...needed.keys()].map(hideCredentials))}`
      : '';
    return `${list(scopes) || 'the packages under test'} only from the source (${install.mode})${others}`;
  });
  return [built, routing];
}

async function requirePublished(job: Job, routed: RoutedSettings): Promise<string> {
  const [name = ''] = job.request.packages;
  const spec = `${name}@${routed.version}`;
  const result = await askRegistry(job, routed, ['view', spec, 'version', '--fetch-retries=0']);
  if (result.code === 0 && result.stdout.trim())
    return `${routed.registry} has ${name}@${result.stdout.trim()}`;
  const failure = npmFailure('npm view', result);
  if (failure instanceof Blocked) throw failure;
  throw new CheckFailure(`${routed.registry} does not serve ${spec}.`, {
    seen: toProblem(failure).message,
    fix: 'Publish it there, or correct install.routed.',
  });
}

export async function checkRoute(job: Job, requireRoute: () => RoutedSettings): Promise<Finding[]> {
  const token = await look('registry', () => {
    const routed = requireRoute();
    requireToken(routed);
    return `${routed.tokenEnv} is set`;
  });
  return token.problem
    ? [token]
    : [token, await look('release', () => requirePublished(job, requireRoute()))];
}
