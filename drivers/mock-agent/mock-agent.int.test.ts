import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { promptAgent } from '../dispatch/acp-client.ts';
import { compiledFile, ownFile } from '../support/own-files.ts';
import { SAVED_AS, tempDir, writeFiles } from '../testing/files.ts';
import { testSandbox } from '../testing/sandbox.ts';
import { Controller } from './controller.ts';
import { readTranscript } from './transcript.ts';

async function turnWith(...args: string[]) {
  const { sandbox } = await testSandbox();
  const child = sandbox.spawn([process.execPath, ...args], { piped: true });
  return { child, report: promptAgent(child.pipes, { cwd: sandbox.project, text: 'Hi?' }) };
}

const saved = (content: unknown) => path.join(writeFiles(tempDir(), { 't.json': content }), 't.json');

describe('platform-e2e mock-agent', () => {
  const command = (...args: string[]) => turnWith(compiledFile('scripts/cli.js'), 'mock-agent', ...args);

  test('plays a default turn, and exits when stdin closes', async () => {
    const { child, report } = await command();
    expect(await report).toEqual({ ok: true, text: 'Hello from the mock agent.' });
    expect((await child.exited).code).toBe(0);
  });

  test.each(Object.entries(SAVED_AS))(
    'plays a transcript saved as %s, passing its gates',
    async (_, save) => {
      const steps = [
        { type: 'think', text: 'hm' },
        { type: 'gate', name: 'g' },
        { type: 'say', text: 'Grüße' },
      ];
      const { report } = await command(
        '--transcript',
        saved(save(JSON.stringify({ schemaVersion: 1, turns: [{ steps }] }, null, 2))),
      );
      expect(await report).toEqual({ ok: true, text: 'Grüße' });
    },
  );

  test('an exit step fails the turn', async () => {
    const { child, report } = await command('--transcript', 'dies-mid-turn');
    expect(await report).toMatchObject({ ok: false });
    expect((await child.exited).code).toBe(3);
  });
});

describe('under a controller', () => {
  async function heldMidTurn() {
    const controller = await Controller.listen();
    const turn = await turnWith(
      compiledFile('drivers/mock-agent/main.js'),
      String(controller.port),
      ownFile('fixtures/transcripts/greets.json'),
    );
    await controller.reached('mid-turn');
    expect(controller.receipts).toEqual([
      { type: 'prompt', text: 'Hi?' },
      { type: 'gate', name: 'mid-turn' },
    ]);
    return { ...turn, controller, [Symbol.dispose]: () => controller.close() };
  }

  test('a released agent finishes', async () => {
    using held = await heldMidTurn();
    held.controller.openGates();
    expect(await held.report).toEqual({ ok: true, text: 'Hello, wörld! 👋' });
  });

  test('a killed agent says no more', async () => {
    using held = await heldMidTurn();
    held.controller.kill();
    expect(await held.report).toMatchObject({ ok: false });
    expect(held.controller.receipts).toHaveLength(2);
  });
});

test.each([
  [{ turns: [{ steps: [] }] }, /t\.json: schemaVersion/],
  [{ schemaVersion: 1, turns: [{ steps: [{ type: 'shout' }] }] }, /t\.json: turns\.0\.steps\.0\.type/],
])('the bad transcript %j is refused by file and field', async (content, message) => {
  await expect(readTranscript(saved(content))).rejects.toThrow(message);
});
