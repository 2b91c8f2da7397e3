import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { NETWORK_VARIABLES } from '../../install/npm/npmrc.ts';
import { fill } from '../../core/text.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { pickEnv, redirections, type Env } from '../../core/sandbox/env.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { secretsIn } from '../../core/secret.ts';
import { removeTree } from '../../core/files.ts';
import { compiledFile } from '../../core/own-files.ts';
import { requireCredential } from './credentials.ts';
import type { Harness } from './harness-schema.ts';

/** What the tap needs to start a harness. */
export interface LaunchFile {
  argv: Argv;
  env: Env;
  secrets: string[];
  failureSign?: string;
}

/** The agent of one turn: the mock with its transcript, or the lane's real harness. Both give receipts. */
export interface AgentSource extends AsyncDisposable {
  command(controlPort: number): Argv;
}

/** In a rehearsal the scripted model is the proxy too, and refuses all that is meant for others. */
function networkVariables(rehearsalUrl?: string): Env {
  if (!rehearsalUrl) return pickEnv(process.env, [...NETWORK_VARIABLES, 'NO_PROXY', 'no_proxy']);
  const proxied = {
    HTTP_PROXY: rehearsalUrl,
    HTTPS_PROXY: rehearsalUrl,
    ALL_PROXY: rehearsalUrl,
    NO_PROXY: `${LOOPBACK},localhost`,
  };
  return Object.fromEntries(
    Object.entries(proxied).flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]),
  );
}

/**
 * Gives a harness a HOME of its own for one turn. The credential is written there and nowhere else,
 * so it is in no command line and in none of the platform's environments.
 */
export async function readyHarness(
  sandbox: Sandbox,
  harness: Harness,
  installed: Argv,
  rehearsalUrl?: string,
): Promise<AgentSource> {
  const credential = requireCredential(harness, rehearsalUrl !== undefined);
  const rehearsal = rehearsalUrl ? harness.rehearsal : undefined;
  const filled = (part: 'env' | 'files'): [string, string][] =>
    Object.entries({ ...harness[part], ...credential[part], ...rehearsal?.[part] }).map(([name, text]) => [
      name,
      fill(text, { value: credential.value, url: rehearsalUrl ?? '' }),
    ]);
  const home = sandbox.scratchPath('home');
  const tmp = path.join(home, 'tmp');
  const launch: LaunchFile = {
    argv: [...installed, ...(rehearsal?.args ?? [])],
    env: {
      ...sandbox.env,
      ...redirections({ root: sandbox.root, home, tmp }),
      ...networkVariables(rehearsalUrl),
      ...Object.fromEntries(filled('env')),
    },
    secrets: secretsIn(credential.variable, credential.value).map(({ value }) => value),
    failureSign: harness.failureSign,
  };
  await mkdir(tmp, { recursive: true, mode: 0o700 });
  for (const [file, content] of [...filled('files'), ['launch.json', JSON.stringify(launch)] as const]) {
    await mkdir(path.dirname(path.join(home, file)), { recursive: true });
    await writeFile(path.join(home, file), content, { mode: 0o600 });
  }
  return {
    command: (port) => [
      process.execPath,
      compiledFile('drivers/agents/harnesses/tap-main.js'),
      String(port),
      path.join(home, 'launch.json'),
    ],
    [Symbol.asyncDispose]: () => removeTree(home),
  };
}
