// tiann/hapi: a hub with an HTTP API and a web app, and a runner that starts a process and an agent for each session.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { CheckFailure, errorMessage, Refusal } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { inTime, pollUntil } from '../../core/poll.ts';
import { excerpt } from '../../core/text.ts';
import type { DriverContext, Platform, PlatformDriver, RunLocation } from '../driver.ts';
import { messageSchema, sessionSchema, toRecord } from './log.ts';

const PACKAGE = '@twsxtd/hapi';
const [HUB, RUNNER] = ['the hub', 'the runner'];
/** The most that the hub gives at once. */
const PAGE_SIZE = 200;

const spawnSchema = z.object({ sessionId: z.string().optional(), message: z.string().optional() });
const machinesSchema = z.object({
  machines: z.array(
    z.object({
      id: z.string(),
      runnerState: z.object({ status: z.string(), pid: z.number().optional() }).nullish(),
    }),
  ),
});

class Hub {
  readonly url: string;
  readonly #timeoutMs: number;
  token = '';

  constructor(url: string, timeoutMs: number) {
    [this.url, this.#timeoutMs] = [url, timeoutMs];
  }

  async call<T>(route: string, schema: z.ZodType<T>, body?: object): Promise<T> {
    const method = body ? 'POST' : 'GET';
    const request = `${method} /api${route.replace(/\?.*/, '')}`;
    const response = await fetch(`${this.url}/api${route}`, {
      method,
      headers: {
        'content-type': 'application/json',
        authorization: `Bearer ${this.token}`,
        connection: 'close',
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(this.#timeoutMs),
    }).catch((error: unknown) => {
      throw new CheckFailure(`The hub does not answer ${request}: ${errorMessage(error)}.`);
    });
    const text = await response.text();
    if (!response.ok)
      throw new (response.status < 500 ? Refusal : CheckFailure)(
        `The hub answers ${request} with HTTP ${response.status}: ${excerpt(text)}.`,
      );
    const parsed = parseJson(text, schema);
    if (parsed.ok) return parsed.value;
    throw new CheckFailure(`The hub's answer to ${request} cannot be read: ${parsed.why}.`, {
      seen: excerpt(text),
    });
  }

  post(route: string, body: object = {}): Promise<unknown> {
    return this.call(route, z.unknown(), body);
  }

  async readSession(id: string): Promise<z.output<typeof sessionSchema>> {
    return (await this.call(`/sessions/${id}`, z.object({ session: sessionSchema }))).session;
  }

  async readMessages(id: string, before = ''): Promise<z.output<typeof messageSchema>[]> {
    const route = `/sessions/${id}/messages?limit=${PAGE_SIZE}${before}`;
    const { messages } = await this.call(route, z.object({ messages: z.array(messageSchema) }));
    messages.sort((a, b) => a.seq - b.seq);
    const [first] = messages;
    if (!first || messages.length < PAGE_SIZE) return messages;
    return [
      ...(await this.readMessages(id, `&beforeSeq=${first.seq}&beforeAt=${first.createdAt}`)),
      ...messages,
    ];
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function open({ serve, restartServer, agent, project, timeouts }: DriverContext): Promise<Platform> {
  const accessToken = randomUUID();
  const env = { CLI_API_TOKEN: accessToken, HAPI_IOS_PUSH: 'off', HAPI_ANDROID_PUSH: 'off' };
  const { path: agentPath } = await agent();
  const url = await serve(HUB, {
    package: PACKAGE,
    // The relay is an outside service.
    command: ['hapi', 'hub', '--no-relay'],
    env: { ...env, HAPI_LISTEN_HOST: '127.0.0.1', HAPI_LISTEN_PORT: '{port}' },
  });
  const hub = new Hub(url, timeouts.commandMs);
  hub.token = (await hub.call('/auth', z.object({ token: z.string() }), { accessToken })).token;

  let machine = '';
  // The hub goes on listing a runner that has been stopped.
  const earlier = new Set<number | undefined>([undefined]);
  await serve(RUNNER, {
    package: PACKAGE,
    command: ['hapi', 'runner', 'start-sync'],
    // "dsh" is the kind of agent for which HAPI takes any ACP command.
    env: { ...env, HAPI_API_URL: url, HAPI_DSH_ACP_COMMAND: agentPath },
    async ready() {
      const { machines } = await hub.call('/machines', machinesSchema);
      const found = machines.find(
        ({ runnerState }) => runnerState?.status === 'running' && !earlier.has(runnerState.pid),
      );
      if (!found) return false;
      earlier.add(found.runnerState?.pid);
      machine = found.id;
      return true;
    },
  });

  const ids: string[] = [];
  const decide =
    (verb: string) =>
    ({ id }: RunLocation, request: string) =>
      hub.post(`/sessions/${id}/permissions/${encodeURIComponent(request)}/${verb}`);

  /** Sessions are meant to outlive the runner, so they are archived first. What stays even so is for stage 6. */
  const archive = async (id: string): Promise<void> => {
    const pid = (await hub.readSession(id)).metadata?.hostPid;
    const wait = { reason: 'a session to end', timeoutMs: timeouts.commandMs, intervalMs: 250 };
    let asked = false;
    await inTime(
      pollUntil(wait, async () => {
        if (!pid || !isRunning(pid)) return true;
        // Just after its start or the hub's, a session cannot be reached yet.
        asked ||=
          (await hub.readSession(id)).active &&
          (await hub.post(`/sessions/${id}/archive`).then(Boolean, () => false));
        return false;
      }),
    );
  };

  return {
    async create() {
      const { sessionId: id, message } = await hub.call(`/machines/${machine}/spawn`, spawnSchema, {
        directory: project,
        agent: 'dsh',
      });
      if (!id) throw new CheckFailure(`The runner started no session: ${excerpt(message ?? '')}.`);
      ids.push(id);
      return { id };
    },
    record: async ({ id }) => toRecord(await hub.readSession(id), await hub.readMessages(id)),
    turns: {
      isReady: async ({ id }) => (await hub.readSession(id)).active,
      async prompt({ id }, text) {
        await hub.post(`/sessions/${id}/messages`, { text, localId: randomUUID() });
      },
      cancel: ({ id }) => hub.post(`/sessions/${id}/abort`),
      close: ({ id }) => hub.post(`/sessions/${id}/archive`),
    },
    approvals: { approve: decide('approve'), reject: decide('deny') },
    async restart(how) {
      const sessions = await Promise.all(ids.map(async (id) => ({ id, ...(await hub.readSession(id)) })));
      await restartServer(HUB, how);
      // They connect again by themselves. One that does not is for the next check to find.
      const wait = {
        reason: 'the sessions to connect again',
        timeoutMs: timeouts.serviceStartMs,
        intervalMs: 250,
      };
      for (const { id } of sessions.filter(({ active }) => active))
        await inTime(pollUntil(wait, async () => (await hub.readSession(id)).active));
    },
    web: {
      url,
      signInQuery: `token=${accessToken}`,
      privateRoutes: ({ id }) => [
        '/api/sessions',
        `/api/sessions/${id}`,
        `/api/sessions/${id}/messages`,
        '/api/machines',
        '/api/events?all=true',
      ],
    },
    async [Symbol.asyncDispose]() {
      await Promise.allSettled(ids.map(archive));
    },
  };
}

export const hapiDriver: PlatformDriver = {
  capabilities: ['turns', 'approvals', 'rejections', 'restart', 'web'],
  start: open,
};
