import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { NETWORK_VARIABLES } from '../../install/npm/npmrc.ts';
import { fill } from '../../core/text.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { pickEnv, redirections, type Env } from '../../core/sandbox/env.ts';
import { freePort, isListening, LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { startService } from '../../core/sandbox/service.ts';
import { secretsIn } from '../../core/secret.ts';
import { Blocked, toProblem } from '../../core/errors.ts';
import { removeTree } from '../../core/files.ts';
import { compiledFile } from '../../core/own-files.ts';
import { requireCredential } from './credentials.ts';
import type { Form, Harness } from './harness-schema.ts';
import { collectLogin, newestLogin, type Loan } from './login.ts';
import type { FailureSigns } from './witness.ts';

/** What a tap needs to start a harness. */
export interface LaunchFile {
  argv: Argv;
  env: Env;
  /** Folders that come first on its PATH. */
  searched: string[];
  secrets: string[];
  signs: FailureSigns;
  login?: { loan: Loan; stored: string };
}

/** The agent of one turn: the mock with its transcript, or the lane's real harness. Both give receipts. */
export interface AgentSource extends AsyncDisposable {
  command(controlPort: number): Argv;
  /** Of a native harness: its bin's name, and the HOME and network settings that its launcher shares with it. */
  native?: { bin: string; env: Env };
}

export interface InstalledHarness {
  form: Form;
  argv: Argv;
  /** The folders of its runtime and of its packages' bins. */
  searched: string[];
}

const SERVER_STOP_MS = 3000;

const TAPS = { acp: 'tap-main.js', native: 'native-tap-main.js' };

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
  { form, argv, searched }: InstalledHarness,
  { rehearsalUrl, startMs }: { rehearsalUrl?: string; startMs: number },
): Promise<AgentSource> {
  const credential = requireCredential(harness, rehearsalUrl !== undefined);
  const { variable, value, rotatesIn } = credential;
  const rehearsal = rehearsalUrl ? harness.rehearsal : undefined;
  const [native, server] = form === 'native' ? [harness.native] : [undefined, harness.server];
  const port = harness.server ? await freePort() : 0;
  // With forward slashes, a Windows path can stand in JSON.
  const project = sandbox.project.replaceAll('\\', '/');
  const values = { value, url: rehearsalUrl ?? '', port: String(port), project };
  const filled = (part: 'env' | 'files'): [string, string][] =>
    Object.entries({ ...harness[part], ...native?.[part], ...credential[part], ...rehearsal?.[part] }).map(
      ([name, text]) => [name, fill(text, values)],
    );
  const home = sandbox.scratchPath('home');
  const tmp = path.join(home, 'tmp');
  const shared = { ...redirections({ root: sandbox.root, home, tmp }), ...networkVariables(rehearsalUrl) };
  const loan = rotatesIn
    ? { tempRoot: sandbox.tempRoot, variable, file: path.join(home, rotatesIn) }
    : undefined;
  const launch: LaunchFile = {
    argv: [...argv, ...(rehearsal?.args ?? [])],
    env: { ...(!native && { ...sandbox.env, ...shared }), ...Object.fromEntries(filled('env')) },
    searched,
    secrets: secretsIn(variable, value).map((secret) => secret.value),
    signs: { failureSign: harness.failureSign, failedAnswer: harness.failedAnswer },
    login: loan && { loan, stored: value },
  };
  await mkdir(tmp, { recursive: true, mode: 0o700 });
  for (const [file, content] of [...filled('files'), ['launch.json', JSON.stringify(launch)] as const]) {
    await mkdir(path.dirname(path.join(home, file)), { recursive: true });
    await writeFile(path.join(home, file), content, { mode: 0o600 });
  }
  const service =
    server &&
    (await startService(sandbox, {
      name: `The server of ${harness.title}`,
      argv: [argv[0], ...server.map((arg) => fill(arg, { port: values.port }))],
      env: { ...launch.env, PATH: [...searched, sandbox.env.PATH].join(path.delimiter) },
      secrets: launch.secrets,
      probe: async () => (await isListening(port)) || undefined,
      startMs,
      stopMs: SERVER_STOP_MS,
      stops: 'group',
    }).catch((error: unknown) => {
      // The platform has no part in it.
      const { message, seen } = toProblem(error);
      throw new Blocked(message, 'Try it by hand, or delete its copy in the cache.', { seen });
    }));
  return {
    command: (controlPort) => [
      process.execPath,
      compiledFile(`drivers/agents/harnesses/${TAPS[form]}`),
      String(controlPort),
      path.join(home, 'launch.json'),
    ],
    native: native && { bin: native.command[0], env: shared },
    async [Symbol.asyncDispose]() {
      await service?.[Symbol.asyncDispose]();
      if (loan) {
        // The tap may have been killed before it could.
        collectLogin(loan);
        newestLogin(loan.tempRoot, value);
      }
      await removeTree(home);
    },
  };
}
