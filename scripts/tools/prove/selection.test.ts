import path from 'node:path';
import { expect, test } from 'vitest';
import { selectLane, resolveConfig } from '../../../drivers/config/resolve.ts';
import { selectFaults } from './selection.ts';

const select = (config: object) =>
  selectFaults(
    selectLane(
      resolveConfig({ preset: 'fabric', workspace: '.', ...config }, path.resolve('/c.ts')),
      'product-mock',
    ),
    {},
  );
const listStages = ({ faults }: { faults: { stage: string }[] }) => [
  ...new Set(faults.map(({ stage }) => stage)),
];
const nothing = () => undefined;

test('without a UI, only the faults of the observer fall away', async () => {
  const { notApplicable } = await select({
    stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
  });
  expect(notApplicable.map(({ id }) => id).filter((id) => id !== 'hidden-daemon')).toEqual([
    'undiscoverable',
    'wrong-project',
    'no-stream',
    'stream-cut',
  ]);
});

test("with other verbs, babysitter's are not spoiled, and any call leaves something behind", async () => {
  const commands = { create: nothing, iterate: nothing, pending: nothing, post: nothing };
  const { faults, notApplicable } = await select({ orchestrator: { commands } });
  expect(notApplicable).toContainEqual({
    id: 'prints-junk',
    reason: expect.stringContaining('orchestrator.commands'),
  });
  expect(faults.filter(({ wrap }) => wrap?.when)).toEqual([]);
  expect(faults.map(({ id }) => id)).toContain('stray-dotfile');
});

test('with install and teardown alone, a named bin gets the faults of teardown, and else prove says why not', async () => {
  const stages = ['install', 'teardown'];
  expect(listStages(await select({ stages }))).toEqual(['teardown']);
  await expect(
    select({ stages, preset: undefined, name: 'x', scopes: ['@x'], packages: ['@x/a'] }),
  ).rejects.toThrow(/leaves out create.*no orchestrator\.bin[^]*--faults/);
});
