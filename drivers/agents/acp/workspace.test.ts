import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempDir } from '../../testing/files.ts';
import { Workspace } from './workspace.ts';

const sessionId = 's';

function open(child: object = {}) {
  const project = tempDir();
  return {
    project,
    workspace: new Workspace({ project, home: project, tmp: project, spawn: () => child as never }),
  };
}

test('an agent reads the lines that it asks for, of a file that it wrote', async () => {
  const { project, workspace } = open();
  const file = { sessionId, path: path.join(project, 'new/notes.txt') };
  await expect(workspace.read(file)).rejects.toThrow(/not found/i);
  await workspace.write({ ...file, content: 'one\ntwo\nthree\n' });
  expect(await workspace.read({ ...file, line: 2, limit: 1 })).toEqual({ content: 'two\n' });
});

test('no path leads out of the sandbox', async () => {
  const [{ project, workspace }, outside] = [open(), tempDir()];
  symlinkSync(outside, path.join(project, 'link'), 'junction');
  symlinkSync(path.join(outside, 'x'), path.join(project, 'dangling'), 'junction');
  const paths = ['x', path.join(outside, 'x'), path.join(project, 'link/x'), path.join(project, 'dangling')];
  for (const file of paths)
    await expect(workspace.write({ sessionId, path: file, content: '' })).rejects.toThrow(
      'inside the sandbox',
    );
  expect(existsSync(path.join(outside, 'x'))).toBe(false);
});

test("a terminal's output keeps its end in whole characters, and the terminal ends with the workspace", async () => {
  const kill = vi.fn();
  const { workspace } = open({
    running: false,
    exited: Promise.resolve({ code: 3, signal: null }),
    output: () => Promise.resolve({ stdout: 'a世界!', stderr: '' }),
    kill,
  });
  const { terminalId } = await workspace.start({ sessionId, command: 'any', outputByteLimit: 5 });
  expect(await workspace.output(terminalId)).toEqual({
    output: '界!',
    truncated: true,
    exitStatus: { exitCode: 3, signal: null },
  });
  await workspace[Symbol.asyncDispose]();
  expect(kill).toHaveBeenCalledOnce();
  await expect(workspace.output(terminalId)).rejects.toThrow(/not found/i);
});
