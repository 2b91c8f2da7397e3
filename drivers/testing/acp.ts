import path from 'node:path';
import { onTestFinished } from 'vitest';
import { AcpClient, type ClientOptions } from '../agents/acp/client.ts';
import { Controller } from '../agents/mock/controller.ts';
import { compiledFile } from '../core/own-files.ts';
import { tempDir, writeFiles } from './files.ts';
import { testSandbox } from './sandbox.ts';

export const say = (text: string) => ({ type: 'say', text });
export const oneTurn = (...steps: object[]) => ({ turns: [{ steps }] });

export const request = (id: number, method: string, params: object) =>
  JSON.stringify({ jsonrpc: '2.0', id, method, params });

/** All that a client sends for one turn. */
export const WHOLE_TURN = [
  request(0, 'initialize', { protocolVersion: 1 }),
  request(1, 'session/new', { cwd: '/', mcpServers: [] }),
  request(2, 'session/prompt', { sessionId: 'session-1', prompt: [] }),
];

export function writeTranscript(content: object) {
  return path.join(writeFiles(tempDir(), { 't.json': { schemaVersion: 1, ...content } }), 't.json');
}

/** The mock agent under a controller, with an initialized client. */
export async function mockAgent(transcript: object | string, options: Partial<ClientOptions> = {}) {
  const { sandbox } = await testSandbox();
  const controller = await Controller.listen();
  const file = typeof transcript === 'string' ? transcript : writeTranscript(transcript);
  const child = sandbox.spawn(
    [process.execPath, compiledFile('drivers/agents/mock/main.js'), String(controller.port), file],
    { piped: true },
  );
  const limits = { timeoutMs: 60_000, stopMs: 200, ...options };
  const client = new AcpClient(child, sandbox, limits);
  onTestFinished(async () => {
    await client[Symbol.asyncDispose]();
    controller[Symbol.dispose]();
  });
  await client.initialize();
  const ask = async (more?: Parameters<AcpClient['prompt']>[2]) =>
    client.prompt(await client.newSession(), 'Hi?', more);
  return { client, controller, child, sandbox, limits, ask };
}
