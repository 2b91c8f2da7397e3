import * as acp from '@agentclientprotocol/sdk';
import type { Workspace } from './workspace.ts';

/** "allow" and "reject" take the first option of that kind. Any other text but "cancel" is an option's id. */
export type PermissionAnswer = 'allow' | 'reject' | 'cancel' | (string & {});

function choose(options: acp.PermissionOption[], answer: PermissionAnswer): acp.RequestPermissionResponse {
  if (answer === 'cancel') return { outcome: { outcome: 'cancelled' } };
  const option = [`${answer}_once`, `${answer}_always`]
    .map((kind) => options.find((one) => one.kind === kind))
    .concat(options.find(({ optionId }) => optionId === answer))
    .find(Boolean);
  if (!option)
    throw acp.RequestError.invalidParams(undefined, `no option fits the scripted answer "${answer}"`);
  return { outcome: { outcome: 'selected', optionId: option.optionId } };
}

/** Answers an agent's calls, as far as the capabilities offer them. */
export function clientApp(
  workspace: Workspace,
  { fs, terminal }: acp.ClientCapabilities,
  nextAnswer: (sessionId: string) => PermissionAnswer,
): acp.ClientApp {
  const { session, ...methods } = acp.methods.client;
  const app = acp
    .client({ name: 'platform-e2e' })
    .onRequest(session.requestPermission, ({ params }) =>
      choose(params.options, nextAnswer(params.sessionId)),
    );
  if (fs?.readTextFile) app.onRequest(methods.fs.readTextFile, ({ params }) => workspace.read(params));
  if (fs?.writeTextFile) app.onRequest(methods.fs.writeTextFile, ({ params }) => workspace.write(params));
  if (!terminal) return app;
  return app
    .onRequest(methods.terminal.create, ({ params }) => workspace.start(params))
    .onRequest(methods.terminal.output, ({ params }) => workspace.output(params.terminalId))
    .onRequest(methods.terminal.waitForExit, ({ params }) => workspace.exit(params.terminalId))
    .onRequest(methods.terminal.kill, ({ params }) => workspace.kill(params.terminalId))
    .onRequest(methods.terminal.release, ({ params }) => workspace.kill(params.terminalId, true));
}
