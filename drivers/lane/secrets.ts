import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { check, type Tracer } from '../core/tracer.ts';
import { INLINE_KUBECONFIG } from '../platforms/kradle/access.ts';
import { locateNpm } from '../install/npm/locate.ts';
import { credentialsIn, readUserSettings } from '../install/npm/npmrc.ts';
import { credentialSources } from '../agents/harnesses/credentials.ts';
import type { LaneConfig } from '../config/schema.ts';
import { isRelease } from '../config/upgrade.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { secretsIn, type Secret } from '../core/secret.ts';
import { combineFailures } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import { readJsonLines } from '../core/json.ts';
import { conceal } from '../core/redact.ts';
import { count } from '../core/text.ts';

/** Those that a lane may use, set or not. */
export function secretVariables(config: LaneConfig): string[] {
  const { kind, cluster, install, agent, secretEnv, upgradeFrom = '' } = config;
  if (kind === 'cluster') return [...new Set([...secretEnv, cluster.secretEnv, INLINE_KUBECONFIG])];
  const { harness, rehearsalUrl } = agent;
  const sources = harness
    ? [...credentialSources(harness, false), ...(rehearsalUrl ? credentialSources(harness, true) : [])]
    : [];
  const token = install.mode === 'routed' || isRelease(upgradeFrom) ? install.routed?.tokenEnv : undefined;
  return [...new Set([...secretEnv, ...(token ? [token] : []), ...sources.map(({ variable }) => variable)])];
}

/** Keeps the lane's secrets out of all that this process writes from now on, and returns them. */
export function concealSecrets(config: LaneConfig): Secret[] {
  const secrets = secretVariables(config).flatMap((variable) =>
    secretsIn(variable, process.env[variable] ?? ''),
  );
  conceal(secrets.map(({ value }) => value));
  return secrets;
}

async function npmSecrets({ workspace = process.cwd() }: LaneConfig): Promise<Secret[]> {
  // A config that cannot be read has failed stage 1 already.
  const settings = await readUserSettings(locateNpm(), workspace).catch(() => ({}));
  return credentialsIn(settings).flatMap((value) => secretsIn('a credential in the npm config', value));
}

/** All that the lane's outputs must not hold. They are concealed from now on. */
export async function laneSecrets({
  config,
  tempRoot,
}: {
  config: LaneConfig;
  tempRoot: TempRoot;
}): Promise<Secret[]> {
  const noted = await readJsonLines(tempRoot.secrets, z.object({ variable: z.string(), value: z.string() }));
  const secrets = [
    ...concealSecrets(config),
    ...(await npmSecrets(config)),
    ...noted.flatMap(({ variable, value }) => secretsIn(variable, value)),
  ];
  conceal(secrets.map(({ value }) => value));
  return secrets;
}

/** Scans the lane's own outputs, and deletes each one that is not clean, so that no upload can take it. */
export async function checkArtifacts(
  secrets: readonly Secret[],
  out: string,
  outputs: readonly string[],
  tracer: Tracer,
): Promise<void> {
  if (secrets.length === 0) return;
  const { describeScan, scan, taintedFiles } = await import('../secrets/scan.ts');
  const requireClean = async (): Promise<number> => {
    const result = await scan(out, secrets, {
      only: outputs.filter((name) => existsSync(path.join(out, name))),
    });
    for (const file of taintedFiles(result)) await removeTree(path.join(out, file));
    const found = describeScan(result).map((finding) => `${finding}, so it was deleted`);
    if (found.length > 0) throw combineFailures(found);
    return result.files;
  };
  await check(tracer, 'teardown.secrets', requireClean, (files) => ({
    note: `no secret in ${count(files, 'artifact')}`,
    facts: { scannedFor: [...new Set(secrets.map(({ variable }) => variable))] },
  }));
}
