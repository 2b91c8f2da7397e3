import path from 'node:path';
import { expect, test } from 'vitest';
import { agentSchema } from '../schema.ts';
import { classify, harnessFailure, protocolWarnings } from './classify.ts';
import { requireCredential } from './credentials.ts';
import { harnessSchema, requireProgram } from './harness-schema.ts';
import { HARNESSES } from './presets.ts';
import { findRuntime } from './runtime.ts';
import { Witness } from './witness.ts';

const preset = (id: string) => harnessSchema.parse(agentSchema.parse({ harness: id }).harness);

test('a preset counts as rehearsed only if it can be, at a pinned version', () => {
  for (const { id } of HARNESSES)
    expect(preset(id).status === 'rehearsed', id).toBe(
      Boolean(preset(id).rehearsal?.writeTool && preset(id).npm),
    );
});

test('a harness is started in the form that is asked for, or not at all', () => {
  expect(requireProgram(preset('codex'), 'native').npm?.name).toBe('@openai/codex');
  expect(requireProgram(preset('pi'), 'native').npm).toEqual(preset('pi').npm);
  expect(() => requireProgram(preset('amp'), 'acp')).toThrow('Amp speaks no ACP');
});

test('a runtime that is missing is named, with what was found in its place', async () => {
  const env = { PATH: path.dirname(process.execPath) };
  const needing = (version: string) => findRuntime({ title: 'Own', runtime: { name: 'node', version } }, env);
  expect(await needing('>=20')).toBeUndefined();
  await expect(needing('>=999')).rejects.toThrow(
    `Own needs Node >=999, and PATH has only ${process.version}.`,
  );
  await expect(findRuntime(preset('omp'), { PATH: import.meta.dirname })).rejects.toThrow('needs Bun');
});

test.each([
  [{ ANTHROPIC_API_KEY: 'provider' }, 'ANTHROPIC_API_KEY'],
  [
    {
      ANTHROPIC_API_KEY: 'provider',
      HARNESS_CLAUDE_CODE_API_KEY: '',
      HARNESS_CLAUDE_CODE_OAUTH_TOKEN: 'own-token\r\n',
    },
    'HARNESS_CLAUDE_CODE_OAUTH_TOKEN',
  ],
  [{ HARNESS_CLAUDE_CODE_AUTH_JSON: '\uFEFF{\r\n"a": 1}' }, 'HARNESS_CLAUDE_CODE_AUTH_JSON'],
])('of %j, the credential is %s', (env, variable) => {
  expect(requireCredential(preset('claude'), false, env).variable).toBe(variable);
});

test.each([
  [{}, false, /no credential for Codex[^]*HARNESS_CODEX_API_KEY, HARNESS_CODEX_AUTH_JSON, OPENAI_API_KEY/],
  [{ HARNESS_CODEX_AUTH_JSON: '{"tokens": ' }, false, /^HARNESS_CODEX_AUTH_JSON is not a JSON object\.\n/],
  [{ OPENAI_API_KEY: '"sk-quoted"' }, false, /a quote/],
  [{ OPENAI_API_KEY: 'sk-a-real-one' }, true, /no credential/],
])('%j blocks (in a rehearsal: %s)', (env, rehearsal, message) => {
  expect(() => requireCredential(preset('codex'), rehearsal, env)).toThrow(message);
});

test.each([
  [-32000, 'Authentication required', undefined, 'auth-expired'],
  [401, 'Request had invalid credentials', undefined, 'auth-expired'],
  [-32603, 'Internal error', { message: 'unexpected status 401 Unauthorized' }, 'auth-expired'],
  [-32603, 'Your refresh token was already used. Please log out.', undefined, 'auth-expired'],
  [1, 'Error: Invalid or missing API key.', undefined, 'auth-expired'],
  [-32603, 'Internal error', { errorKind: 'rate_limit' }, 'quota-exhausted'],
  [-32603, 'Internal error', { codexErrorInfo: 'usageLimitExceeded' }, 'quota-exhausted'],
  [-32603, 'Credit balance is too low', undefined, 'quota-exhausted'],
  [-32603, 'API Error: 529 Overloaded', undefined, 'infra-flake'],
  [-32603, 'TypeError at agent.js:401:17, on port 40129', undefined, undefined],
])('error %i "%s" with %j is %s', (code, message, data, cause) => {
  expect(classify({ code, message, data }).class).toBe(cause);
});

function witnessTurn(id: string, ...updates: object[]) {
  const witness = new Witness(preset(id));
  const line = (frame: object) => JSON.stringify({ jsonrpc: '2.0', ...frame });
  return [
    ...witness.receiptsFor(
      line({ id: 1, method: 'session/prompt', params: { sessionId: 's', prompt: [] } }),
      'client',
    ),
    ...updates.flatMap((update) =>
      witness.receiptsFor(line({ method: 'session/update', params: { sessionId: 's', update } }), 'agent'),
    ),
    ...witness.receiptsFor(line({ id: 1, result: { stopReason: 'end_turn' } }), 'agent'),
  ];
}

test('end_turn after a system error is a failure, and talk of a 429 in a healthy turn is none', () => {
  const talk = {
    sessionUpdate: 'agent_message_chunk',
    content: { type: 'text', text: 'last status: 429, "type":"systemError"' },
  };
  const sign = {
    sessionUpdate: 'session_info_update',
    _meta: { codex: { threadStatus: { type: 'systemError' } } },
  };
  expect(harnessFailure('Codex', witnessTurn('codex', talk))).toBeUndefined();
  expect(harnessFailure('Codex', witnessTurn('codex', sign, talk))?.problem.class).toBe('quota-exhausted');
});

test.each([
  ['copilot', 'Info: Retrying...Error: Authentication failed with provider (HTTP 401).', 'auth-expired'],
  ['omp', '429 Rate limit reached', 'quota-exhausted'],
  ['pi', '', undefined],
])('%s has failed when it ends its turn with %j, and not when it talks of that', (id, text, cause) => {
  const judge = (said: string) =>
    harnessFailure(
      id,
      witnessTurn(id, { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: said } }),
    );
  expect(judge(text)?.problem).toMatchObject({ kind: 'failed', class: cause });
  expect(judge('It may say Error: 429 to you.')).toBeUndefined();
});

test('what breaks the protocol is a warning, given once, and fails no turn', () => {
  const stray = JSON.stringify({ jsonrpc: '2.0', id: 'reload', error: { code: 401, message: 'No' } });
  const receipts = [
    ...[stray, stray, 'Loading'].flatMap((line) => new Witness().receiptsFor(line, 'agent')),
    ...witnessTurn('codex', { sessionUpdate: 'agent_message_chunk' }),
  ];
  expect(harnessFailure('Grok', receipts)).toBeUndefined();
  expect(protocolWarnings(receipts, 'Grok')).toEqual([
    'Grok broke the ACP protocol: it sent an answer to the request "reload", which was never made.',
    'Grok broke the ACP protocol: it sent a malformed frame: "Loading".',
    expect.stringContaining('an invalid session/update'),
  ]);
});
