import { randomBytes } from 'node:crypto';
import { request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import type { ChatCompletionRequest, FixtureResponse } from '@copilotkit/aimock';
import { serve } from '../../install/registry/loopback-server.ts';
import { fill, mapStrings } from '../../core/text.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { REHEARSAL_KEY_VARIABLE } from './credentials.ts';
import { requireRehearsal, type Harness, type Rehearsal } from './harness-schema.ts';

/** One body in which each vendor's client finds the fields that it reads. */
const REFUSALS = {
  401: { type: 'authentication_error', status: 'UNAUTHENTICATED', message: 'Invalid API key' },
  429: { type: 'rate_limit_error', status: 'RESOURCE_EXHAUSTED', message: 'Rate limit reached' },
};
type Refusal = keyof typeof REFUSALS;

export interface ScriptedModel extends AsyncDisposable {
  url: string;
  /** From now on. */
  refuse(status: Refusal): void;
  /** The hosts that a harness tried to reach through it, and did not. */
  refusedHosts: Set<string>;
}

/** It writes the file that a prompt asks for, and greets otherwise. */
function answer({ messages, tools = [] }: ChatCompletionRequest, { writeTool }: Rehearsal): FixtureResponse {
  const asked = JSON.stringify(messages.filter(({ role }) => role === 'user'));
  const file = /to the file ([\w-]+\.\w+)/.exec(asked)?.[1];
  const canWrite =
    tools.some((tool) => tool.function.name === writeTool.name) &&
    !messages.some(({ role }) => role === 'tool');
  if (!file || !canWrite) return { content: 'Hello from the scripted model.' };
  const given = mapStrings(writeTool.arguments, (text) => fill(text, { file, text: 'Hello' }));
  return { toolCalls: [{ name: writeTool.name, arguments: JSON.stringify(given) }] };
}

/** Serves aimock on loopback to whoever has a new dummy key, and puts that key into this process's environment. */
export async function startScriptedModel(sandbox: Sandbox, harness: Harness): Promise<ScriptedModel> {
  const rehearsal = requireRehearsal(harness);
  const key = (process.env[REHEARSAL_KEY_VARIABLE] = `dummy-${randomBytes(18).toString('hex')}`);
  // Loaded late, since only a rehearsal needs it.
  const { LLMock } = await import('@copilotkit/aimock');
  const model = new LLMock({ host: LOOPBACK, port: 0, logLevel: 'silent' }).addFixture({
    match: { predicate: () => true },
    response: (request) => answer(request, rehearsal),
  });
  const inner = await model.start();
  const refusedHosts = new Set<string>();
  let refusal: Refusal | undefined;

  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    const { url = '', method, headers } = request;
    // A request to a proxy names a whole URL.
    if (!url.startsWith('/'))
      return void (refusedHosts.add(headers.host ?? url), response.writeHead(403).end());
    const code = refusal ?? (request.rawHeaders.some((value) => value.includes(key)) ? undefined : 401);
    if (code) {
      const body = JSON.stringify({ type: 'error', error: { code, ...REFUSALS[code] } });
      return void response
        .writeHead(code, { 'content-type': 'application/json', 'retry-after-ms': '10' })
        .end(body);
    }
    const passed = forward(inner + url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(passed.on('error', () => response.destroy()));
  };
  const front = await serve(sandbox, handle);
  front.server.on('connect', ({ url = '' }, socket) => {
    refusedHosts.add(url);
    socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\n\r\n', () => socket.destroy());
  });
  return {
    url: front.url.slice(0, -1),
    refusedHosts,
    refuse: (status) => void (refusal = status),
    async [Symbol.asyncDispose]() {
      await front[Symbol.asyncDispose]();
      await model.stop();
    },
  };
}
