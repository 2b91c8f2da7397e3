import { spawn } from 'node:child_process';

/** @typedef {{ sessionUpdate: string, content: { text: string } }} Update */
/** @type {(line: string) => { id?: string, result?: { sessionId?: string }, params?: { update?: Update } }} */
const parseFrame = JSON.parse;

/**
 * One frame to a line. From Node 24 on, readline would also cut a frame at U+2028.
 * @param {AsyncIterable<string>} output
 * @returns {AsyncGenerator<ReturnType<typeof parseFrame>>}
 */
async function* readFrames(output) {
  let buffer = '';
  for await (const chunk of output) {
    buffer += chunk;
    for (let end; (end = buffer.indexOf('\n')) >= 0; buffer = buffer.slice(end + 1))
      yield parseFrame(buffer.slice(0, end));
  }
}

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
  for await (const { id, result, params: { update } = {} } of readFrames(agent.stdout.setEncoding('utf8'))) {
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
