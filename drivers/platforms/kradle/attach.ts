import { check, type Tracer } from '../../core/tracer.ts';
import { noteSecret } from '../../lane/secrets.ts';
import type { Lane } from '../../lane/shared-install.ts';
import { UsageError } from '../../core/errors.ts';
import { kubeconfigOf, requireAccess } from './access.ts';
import { Cluster } from './cluster.ts';
import { signIn } from './session.ts';

/** Signs in to the deployed stack. Nothing is made in the org yet. */
export async function attach({ config, tempRoot }: Lane, tracer: Tracer): Promise<Cluster> {
  const { cluster: settings, timeouts } = config;
  const access = requireAccess(settings);
  const { url, org, kubectl } = access;
  const api = { url, tracer, timeoutMs: timeouts.commandMs };
  const session = await check(
    tracer,
    'create.session',
    async () => {
      const signedIn = await signIn(api, access, settings);
      for (const { value } of signedIn.cookies)
        noteSecret(tempRoot, { variable: 'the session cookie', value });
      return signedIn;
    },
    () => ({ note: `signed in to ${url} as ${settings.username}`, facts: { url, org } }),
  );
  if (session.org === org)
    throw new UsageError(
      `The org ${org} is where this deployment keeps its users, so the lane will not write to it or clean it.`,
      'Give it an org of its own.',
    );
  return new Cluster({
    tempRoot,
    settings,
    timeouts,
    session,
    api: { ...api, cookie: session.cookies.map(({ name, value }) => `${name}=${value}`).join('; ') },
    kube: { kubectl, org, kubeconfig: kubeconfigOf(access, tempRoot), timeoutMs: timeouts.commandMs },
  });
}
