import { randomBytes } from 'node:crypto';
import { request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import { z } from 'zod';
import { serve } from '../../install/registry/loopback-server.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { answer, type StepRequest } from './answer.ts';
import { REHEARSAL_KEY_VARIABLE } from './credentials.ts';
import { requireRehearsal, type Harness } from './harness-schema.ts';

/** One body in which each vendor's client finds the fields that it reads. */
const REFUSALS = {
  401: { type: 'authentication_error', status: 'UNAUTHENTICATED', message: 'Invalid API key' },
  429: { type: 'rate_limit_error', status: 'RESOURCE_EXHAUSTED', message: 'Rate limit reached' },
};
type Refusal = keyof typeof REFUSALS;

const REQUESTS_PATH = '/platform-e2e/steps';

export interface ScriptedModel extends AsyncDisposable {
  url: string;
  /** From now on. */
  refuse(status: Refusal): void;
  /** The hosts that a harness tried to reach through it, and did not. */
  refusedHosts: Set<string>;
}

/** Serves aimock on loopback to whoever has a new dummy key, and puts that key into this process's environment. */
export async function startScriptedModel(sandbox: Sandbox, harness: Harness): Promise<ScriptedModel> {
  const rehearsal = requireRehearsal(harness);
  const key = (process.env[REHEARSAL_KEY_VARIABLE] = `dummy-${randomBytes(18).toString('hex')}`);
  const requests: StepRequest[] = [];
  // Loaded late, since only a rehearsal needs it.
  const { LLMock } = await import('@copilotkit/aimock');
  const model = new LLMock({ host: LOOPBACK, port: 0, logLevel: 'silent' }).addFixture({
    match: { predicate: () => true },
    response: (request) => answer(request, rehearsal, (asked) => requests.push(asked)),
  });
  const inner = await model.start();
  const refusedHosts = new Set<string>();
  let refusal: Refusal | undefined = rehearsal.writeTool ? undefined : 401;

  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    const { url = '', method, headers } = request;
    // A request to a proxy names a whole URL.
    if (!url.startsWith('/'))
      return void (refusedHosts.add(headers.host ?? url), response.writeHead(403).end());
    if (url === REQUESTS_PATH) return void response.end(JSON.stringify(requests));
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

/** The steps of scripts that the scripted model at this URL has been asked for. A test runs in another process than it. */
export async function fetchStepRequests(url: string): Promise<StepRequest[]> {
  const schema = z.array(
    z.object({ script: z.string(), step: z.number(), at: z.number(), printed: z.string().optional() }),
  );
  return schema.parse(await (await fetch(url + REQUESTS_PATH)).json());
}
