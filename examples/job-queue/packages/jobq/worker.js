import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** @typedef {{ sessionUpdate: string, content: { text: string } }} Update */
/** @type {(line: string) => { id?: string, result?: { sessionId?: string }, params?: { update?: Update } }} */
const parseFrame = JSON.parse;

/**
 * One turn of an ACP agent.
 * @param {string} program
 * @param {string} prompt
 * @returns {Promise<{ answer: { text: string } } | { error: string }>}
 */
export async function ask(program, prompt) {
  // On Windows the agent is a .cmd file, which only a shell can start.
  const shell = process.platform === 'win32';
  const agent = spawn(shell ? `"${program}"` : program, { stdio: ['pipe', 'pipe', 'inherit'], shell });
  /** @param {string} method @param {object} params */
  const request = (method, params) =>
    agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);

  /** @type {{ answer: { text: string } } | { error: string }} */
  let outcome = { error: 'the agent died' };
  let text = '';
  request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  for await (const line of createInterface(agent.stdout)) {
    const { id, result, params: { update } = {} } = parseFrame(line);
    if (update?.sessionUpdate === 'agent_message_chunk') text += update.content.text;
    if (id === 'initialize') request('session/new', { cwd: process.cwd(), mcpServers: [] });
    if (id === 'session/new')
      request('session/prompt', { sessionId: result?.sessionId, prompt: [{ type: 'text', text: prompt }] });
    if (id === 'session/prompt') {
      outcome = result ? { answer: { text } } : { error: 'the agent answered with an error' };
      agent.stdin.end();
    }
  }
  return outcome;
}
