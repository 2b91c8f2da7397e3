import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { parseJson } from '../../drivers/core/json.ts';
import { machine } from '../testing/cli.ts';
import { creatingPlatform, NO_LOADER, only } from '../testing/small-lane.ts';

/** Runs a printed command line, with more arguments, as a person's shell would. */
const inShell = (line: string, env = {}) => execa(line, { shell: true, env, stdin: 'ignore' });

test('--keep leaves a sandbox that can be entered, with no process, and a later run spares it', async () => {
  const user = machine();
  const { config } = creatingPlatform();
  const { exitCode, stdout } = await user.cli(
    ['run', '--config', config, '--keep', ...only('creates')],
    NO_LOADER,
  );
  expect(exitCode).toBe(0);
  expect(await user.processes()).toEqual([]);
  await user.cli(['contain', '--', process.execPath, '--version']);

  const [, enter] = /^ {2}(.*) {3}# creates/m.exec(stdout) ?? [];
  const look = `${enter} node -p "[process.env.OUTSIDE, ...fs.readdirSync('.fabric/runs')].join()"`;
  const [outside, run] = (await inShell(look, { OUTSIDE: 'leaked' })).stdout.split(',');
  expect(outside).toBe('');
  expect((await inShell(`${enter} orchestrator run:status ${run} --json`)).stdout).toContain('state');
  expect(readdirSync(user.tmp)).toHaveLength(1);
});

test('up serves a run that waits for approval, and Ctrl-C leaves nothing', async () => {
  const user = machine();
  const up = user.cli(['up', '--demo', '--mode', 'tarball', '--json']);
  onTestFinished(() => void up.kill('SIGKILL'));
  let printed = '';
  for await (const chunk of up.stdout.iterator({ destroyOnReturn: false }))
    if (parseJson((printed += String(chunk)), z.unknown()).ok) break;
  const { urls, run, shell } = JSON.parse(printed);

  expect(Object.keys(urls)).toEqual(['observer', 'console-web']);
  const shown = await (await fetch(`${urls.observer}/api/runs/${run.id}`)).json();
  expect(shown.run.status).toBe('waiting');
  await inShell(`${shell} node -e "fs.writeFileSync('notes.txt', '')"`);
  expect(existsSync(path.join(run.dir, '../../../notes.txt'))).toBe(true);

  up.kill('SIGINT');
  expect(await up).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/notes\.txt[^]*DOWN/) });
  await user.expectNothingLeft();
});

test('Ctrl-C while it starts leaves nothing either', async () => {
  const user = machine();
  const up = user.cli(['up', '--demo']);
  for await (const line of up) if (line.includes('stamped')) up.kill('SIGINT');
  expect((await up).exitCode).toBe(130);
  await user.expectNothingLeft();
});
