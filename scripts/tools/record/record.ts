import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import { recordTurn, type Recording } from '../../../drivers/agents/mock/record.ts';
import { Child, type Argv } from '../../../drivers/core/sandbox/child.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { requireSecrets, secretsIn } from '../../../drivers/core/secret.ts';
import { errorMessage, UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory } from '../../../drivers/core/files.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { conceal } from '../../../drivers/core/redact.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printJson, Terminal } from '../../report/terminal.ts';
import { agentSchema } from '../../../drivers/agents/schema.ts';
import { harnessFailure } from '../../../drivers/agents/harnesses/classify.ts';
import { requireCredential, requireStorable } from '../../../drivers/agents/harnesses/credentials.ts';
import { openAgentSource } from '../../../drivers/agents/source.ts';
import { startScriptedModel } from '../../../drivers/agents/harnesses/model.ts';
import { Controller } from '../../../drivers/agents/mock/controller.ts';
import { MARKER_VARIABLE } from '../../../drivers/core/os/index.ts';
import { INSTALL_MS, installSchema } from '../../../drivers/install/schema.ts';
import { pickEnv } from '../../../drivers/core/sandbox/env.ts';

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|_PWD|CREDENTIALS?|AUTH_JSON)($|_)/i;
const STOP_MS = 3000;

export interface RecordFlags {
  prompt: string;
  out?: string;
  auth?: string;
  secretEnv?: string[];
  timeout: number;
  harness?: string;
  rehearse?: boolean;
  cache?: string;
}

/** In the user's own folder and environment, where its command and its login work. Its session is in the sandbox. */
function startOwnAgent({ root, tempRoot }: Sandbox, argv: Argv): Child {
  if (!which.sync(argv[0], { nothrow: true }))
    throw new UsageError(`The agent "${argv[0]}" was not found, or is not executable.`);
  const env = { ...pickEnv(process.env, Object.keys(process.env)), [MARKER_VARIABLE]: root };
  return new Child({
    argv,
    cwd: process.cwd(),
    env,
    owner: root,
    tempRoot,
    log: path.join(root, 'agent'),
    piped: true,
  });
}

async function withHarness<T>(
  sandbox: Sandbox,
  flags: RecordFlags,
  use: (agent: Child) => Promise<T>,
): Promise<T> {
  const { data, error } = agentSchema.safeParse({ harness: flags.harness });
  const harness = data?.harness;
  if (!harness) throw new UsageError(`--harness: ${error?.issues[0]?.message ?? 'is needed'}.`);
  await using model = flags.rehearse ? await startScriptedModel(sandbox, harness) : undefined;
  requireStorable(requireCredential(harness, model !== undefined));
  const config = {
    agent: { harness, rehearsalUrl: model?.url },
    install: installSchema.parse({ cache: flags.cache && path.resolve(flags.cache) }),
    timeouts: { installMs: INSTALL_MS },
  };
  await using source = await openAgentSource({ sandbox, config });
  using controller = await Controller.listen();
  controller.openGates();
  // The harness's own failure is the better account, and it may have passed for a finished turn.
  return await use(sandbox.spawn(source.command(controller.port), { piped: true })).finally(() => {
    const failure = harnessFailure(harness.title, controller.receipts);
    if (failure) throw failure;
  });
}

/** Before the turn, which costs time and money. */
async function prepareFile(file: string): Promise<void> {
  if (await isDirectory(file))
    throw new UsageError(`--out: ${file} is a folder.`, 'Give the name of a file.');
  await mkdir(path.dirname(file), { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`--out: cannot write to ${file} (${errorMessage(error)}).`);
  });
}

/** `platform-e2e record`. Returns the exit code. A turn that fails writes nothing. */
export async function runRecord([program, ...args]: string[], flags: RecordFlags): Promise<number> {
  if ((program === undefined) === (flags.harness === undefined))
    throw new UsageError('Give either the command of an agent, after "--", or --harness.');
  if (!flags.harness && (flags.rehearse ?? flags.cache))
    throw new UsageError('--rehearse and --cache need --harness.');
  const guessed = Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && !path.isAbsolute(value) ? secretsIn(name, value) : [],
  );
  conceal([...guessed, ...requireSecrets(flags.secretEnv ?? [])].map(({ value }) => value));
  if (flags.out) await prepareFile(flags.out);

  await using tempRoot = await openTempRoot();
  const sandbox = await Sandbox.create(tempRoot);
  const terminal = new Terminal(process.stderr);
  const record = (agent: Child): Promise<Recording> =>
    recordTurn(agent, sandbox, {
      prompt: flags.prompt,
      auth: flags.auth,
      timeoutMs: Math.min(flags.timeout * 1000, 2 ** 31 - 1),
      stopMs: STOP_MS,
      lenient: true,
      onWarning: (fault) => terminal.line(['yellow', `The agent broke the ACP protocol: it sent ${fault}.`]),
    });
  const { transcript, steps, leftOut } = await (program === undefined
    ? withHarness(sandbox, flags, record)
    : record(startOwnAgent(sandbox, [program, ...args])));

  if (flags.out) await writeJson(flags.out, transcript);
  else printJson(transcript);
  if (leftOut.length > 0) terminal.line(['yellow', `Left out, as too large or no text: ${list(leftOut)}.`]);
  terminal.line(
    `Recorded ${count(steps, 'step')}${flags.out ? ` in ${flags.out}` : ''}. Read it before you commit it.`,
  );
  return EXIT_CODES.passed;
}
