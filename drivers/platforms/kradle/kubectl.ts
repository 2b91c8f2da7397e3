import path from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import type { Tracer } from '../../core/tracer.ts';
import { os } from '../../core/os/index.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { CheckFailure } from '../../core/errors.ts';
import { excerpt, tail } from '../../core/text.ts';

const API_GROUP = 'kradle.a5c.ai';
export const API_VERSION = `${API_GROUP}/v1alpha1`;

export const orgNamespace = (org: string): string => `kradle-org-${org}`;

/** As kubectl names a kind. */
export const resourceType = (kind: string): string =>
  kind === 'Job' ? 'jobs.batch' : `${kind.toLowerCase()}s.${API_GROUP}`;

export const kubeSchema = z.object({
  kubectl: z.string(),
  kubeconfig: z.string(),
  org: z.string(),
  timeoutMs: z.number(),
});
export type Kube = z.infer<typeof kubeSchema>;

export type Kubectl = (args: readonly string[], input?: object) => Promise<string>;

/** It can reach the org's namespace and no other. It has the user's environment, which a login plugin needs. */
export function kubectlFor(
  { kubectl, kubeconfig, org, timeoutMs }: Kube,
  tempRoot: TempRoot,
  tracer: Tracer,
): Kubectl {
  return (given, input) => {
    const args = [...given, `--namespace=${orgNamespace(org)}`];
    const command = os.commandLine(['kubectl', ...args]);
    return tracer.step(`$ ${command}`, async (attach) => {
      const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: path.join(tempRoot.root, 'kube-cache') };
      const { failed, timedOut, stdout, stderr } = await execa(kubectl, args, {
        env,
        input: input ? JSON.stringify(input) : '',
        timeout: timeoutMs,
        reject: false,
      });
      await attach(
        'command',
        `$ ${command}\n${failed ? 'failed' : 'succeeded'}\n\n--- stdout\n${stdout}\n--- stderr\n${stderr}`,
      );
      if (!failed) return stdout;
      const unauthorized = /Unauthorized|must be logged in/.test(stderr);
      throw new CheckFailure(
        `kubectl ${given[0] ?? ''} ${timedOut ? 'did not end in time' : `failed: ${excerpt(tail(stderr, 1))}`}.`,
        {
          command,
          class: unauthorized ? 'auth-expired' : undefined,
        },
      );
    });
  };
}
