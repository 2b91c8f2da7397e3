import { readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine } from '../../testing/cli.ts';

const TOKEN = 'canary-0123456789';

test('a hit names file and variable but never the value, and a withheld file leaves the folder clean', async () => {
  const host = machine();
  writeFiles(host.cwd, { 'out/clean': '', 'out/logs/a.log': TOKEN, [`out/${TOKEN}/b`]: TOKEN });
  const scan = (...args: string[]) => host.cli(['scan', 'out', '--secret-env', 'TOKEN', ...args], { TOKEN });

  for (const args of [[], ['--json'], ['--withhold', 'aside']]) {
    const { exitCode, all } = await scan(...args);
    expect([exitCode, all]).toEqual([1, expect.stringContaining('logs/a.log holds the value of TOKEN')]);
    expect(all).not.toContain(TOKEN);
  }
  expect(await scan()).toMatchObject({ exitCode: 0, stdout: 'PASSED no secret in 1 file' });
  expect(
    readdirSync(path.join(host.cwd, 'aside'), { recursive: true }).filter((file) =>
      /(a\.log|b)$/.test(String(file)),
    ).length,
  ).toBeGreaterThanOrEqual(2);
  await host.expectNothingLeft();
});

test('a link is withheld itself, and hides no place from the guard', async () => {
  const host = machine();
  const at = (file: string) => path.join(host.cwd, file);
  writeFiles(host.cwd, { 'out/real/f': TOKEN, 'out/z': TOKEN, 'mine/notes': TOKEN });
  for (const [link, target] of [
    ['out/latest', 'out/real'],
    ['out/theirs', 'mine'],
    ['alias', 'out'],
  ] as const)
    symlinkSync(at(target), at(link), 'junction');
  const scan = (dir: string, aside: string) =>
    host.cli(['scan', dir, '--secret-env', 'TOKEN', '--withhold', aside], { TOKEN });

  expect(await scan('alias', 'out/aside')).toMatchObject({ exitCode: 2 });
  expect(await scan('out', 'mine/notes')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not a folder'),
  });
  expect(await scan('out', 'aside')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('moved to'),
  });
  expect(readdirSync(at('out'), { recursive: true })).toEqual(['real']);
  expect(readdirSync(at('mine'))).toEqual(['notes']);
});

test.each([
  [['.', '--secret-env', 'UNSET'], /UNSET is not set/],
  [['nope', '--secret-env', 'TOKEN'], /"nope" does not exist/],
  [['.', '--secret-env', 'TOKEN', '--withhold', 'in'], /inside the scanned folder/],
  [['.'], /--secret-env/],
])('%j is a usage error, not a pass', async (args, message) => {
  expect(await machine().cli(['scan', ...args], { TOKEN })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});
