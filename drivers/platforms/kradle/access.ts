import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { httpUrl } from '../../core/fields.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { Blocked, UsageError } from '../../core/errors.ts';
import { list } from '../../core/text.ts';
import { orgName, type ClusterSettings } from './schema.ts';

export const INLINE_KUBECONFIG = 'KUBE_CONFIG';

export interface Access {
  url: string;
  secret: string;
  org: string;
  kubectl: string;
  /** One file or several, as in KUBECONFIG. Undefined when it is in KUBE_CONFIG. */
  kubeconfig?: string;
}

/** All that is missing is told at once. */
export function requireAccess(settings: ClusterSettings, env = process.env): Access {
  const given = (name: string): string => env[name]?.trim() ?? '';
  const [url, org, secret] = [
    settings.url ?? given('KRADLE_E2E_URL'),
    settings.org ?? given('KRADLE_E2E_ORG'),
    given(settings.secretEnv),
  ];
  const kubeconfig = settings.kubeconfig ?? given('KUBECONFIG');
  const kubectl = which.sync(settings.kubectl, { nothrow: true }) ?? '';
  const hasConfig = kubeconfig ? kubeconfig.split(path.delimiter).some(existsSync) : given(INLINE_KUBECONFIG);
  const needs: [unknown, string, string][] = [
    [url, 'the URL of kradle-web', 'Set KRADLE_E2E_URL, or cluster.url.'],
    [secret, 'the secret of the test session', `Set ${settings.secretEnv}.`],
    [org, 'an org of its own', 'Set KRADLE_E2E_ORG, or cluster.org, to an org that nobody else works in.'],
    [
      hasConfig,
      kubeconfig ? `the kubeconfig ${kubeconfig}` : 'a kubeconfig',
      `Set KUBECONFIG or cluster.kubeconfig to a file, or ${INLINE_KUBECONFIG} to one in base64.`,
    ],
    [kubectl, settings.kubectl, 'Install kubectl, or set cluster.kubectl.'],
  ];
  const missing = needs.filter(([present]) => !present);
  if (missing.length > 0)
    throw new Blocked(
      `The cluster lane lacks ${list(missing.map(([, what]) => what))}.`,
      missing.map(([, , fix]) => fix).join('\n'),
    );
  if (!httpUrl.safeParse(url).success) throw new UsageError('KRADLE_E2E_URL must be an http or https URL.');
  if (!orgName.safeParse(org).success)
    throw new UsageError(`KRADLE_E2E_ORG: "${org}" is not the name of an org.`);
  if (settings.otherOrg === org)
    throw new UsageError(`cluster.otherOrg must not be the lane's own org, ${org}.`);
  return {
    url: url.replace(/\/+$/, ''),
    org,
    secret,
    kubectl: path.resolve(kubectl),
    kubeconfig: kubeconfig || undefined,
  };
}

export function resolveKubeconfig({ kubeconfig }: Access, tempRoot: TempRoot): string {
  if (kubeconfig)
    return kubeconfig
      .split(path.delimiter)
      .map((file) => path.resolve(file))
      .join(path.delimiter);
  const file = path.join(tempRoot.root, `kubeconfig-${process.pid}`);
  writeFileSync(file, Buffer.from(process.env[INLINE_KUBECONFIG] ?? '', 'base64'), { mode: 0o600 });
  return file;
}
