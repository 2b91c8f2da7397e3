import { z } from 'zod';
import type { Tracer } from '../../core/tracer.ts';
import { Blocked, CheckFailure, errorMessage, Refusal } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { excerpt } from '../../core/text.ts';
import type { Access } from './access.ts';
import type { ClusterSettings } from './schema.ts';

export interface Answer {
  status: number;
  text: string;
  /** The request, for messages. */
  to: string;
  cookies: string[];
}

export interface Api {
  url: string;
  tracer: Tracer;
  timeoutMs: number;
  cookie?: string;
}

/** Not through Playwright, which would put the secret and the cookie into its report. A redirect is an answer. */
export function send({ url, tracer, timeoutMs, cookie }: Api, route: string, body?: object): Promise<Answer> {
  const method = body ? 'POST' : 'GET';
  const to = `${method} ${route}`;
  return tracer.step(to, async (attach) => {
    // A busy server closes an idle connection late, when the next request is already on it.
    const headers = { 'content-type': 'application/json', connection: 'close', ...(cookie && { cookie }) };
    try {
      const response = await fetch(url + route, {
        method,
        headers,
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      const text = await response.text();
      await attach('answer', `HTTP ${response.status}\n${text}`);
      return { status: response.status, text, to, cookies: response.headers.getSetCookie() };
    } catch (error) {
      throw new CheckFailure(
        `kradle-web at ${url} does not answer ${to}: ${errorMessage(error instanceof Error && error.cause ? error.cause : error)}.`,
      );
    }
  });
}

/** Without a schema, any JSON object will do. */
export function readBody<T = unknown>(
  { status, text, to }: Answer,
  schema = z.looseObject({}) as z.ZodType<T>,
): T {
  if (status < 200 || status > 299) {
    const told = parseJson(text, z.object({ message: z.string() }));
    throw new (status < 500 ? Refusal : CheckFailure)(
      `kradle-web answers ${to} with HTTP ${status}: ${excerpt(told.ok ? told.value.message : text)}.`,
    );
  }
  const parsed = parseJson(text, schema);
  if (parsed.ok) return parsed.value;
  throw new CheckFailure(`kradle-web's answer to ${to} cannot be read: ${parsed.why}.`, {
    seen: excerpt(text),
  });
}

export interface Session {
  cookies: { name: string; value: string }[];
  /** The org that the server puts its users in. */
  org: string;
}

export async function signIn(
  api: Api,
  { secret }: Access,
  { username, secretEnv }: ClusterSettings,
): Promise<Session> {
  const answer = await send(api, '/api/auth/test-session', { secret, username });
  if (answer.status === 401)
    throw new CheckFailure(`kradle-web refuses the secret in ${secretEnv}.`, {
      class: 'auth-expired',
      fix: "Set it to the deployment's auth.testSession.secret.",
    });
  if (answer.status === 404)
    throw new Blocked(
      `${api.url} has no test session.`,
      'Check the URL, and deploy with auth.testSession.secret set.',
    );
  const { org } = readBody(answer, z.object({ org: z.string() }));
  const cookies = answer.cookies.flatMap((header) => {
    const [, name, value] = /^([^=]+)=([^;]+)/.exec(header) ?? [];
    return name && value ? [{ name, value }] : [];
  });
  if (cookies.length === 0) throw new CheckFailure('kradle-web accepts the secret, but sets no cookie.');
  return { cookies, org };
}
