// openclaw/acpx: a command line with no UI. A background process owns each session, and starts its agent.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readJsonInput, readTextIfPresent, writeJson } from '../../core/json.ts';
import type { DriverContext, Platform, PlatformDriver } from '../driver.ts';
import { readReport, readStream } from './stream.ts';

const AGENT = 'under-test';

async function open({ cli, turnCli, home, agent }: DriverContext): Promise<Platform> {
  const store = path.join(home, '.acpx');
  await mkdir(store, { recursive: true });
  await writeJson(path.join(store, 'config.json'), { agents: { [AGENT]: { argv: (await agent()).argv } } });

  /** The sessions of one folder are told apart by name. */
  const names = new Map<string, string>();
  const closed = new Set<string>();
  const toArgs = (...args: string[]): string[] => ['--format', 'json', AGENT, ...args];
  const close = async (id: string): Promise<void> => {
    await cli.text('acpx', toArgs('sessions', 'close', names.get(id) ?? ''));
    closed.add(id);
  };

  return {
    async create() {
      const name = `session-${names.size + 1}`;
      const { acpxRecordId: id } = await cli.json<{ acpxRecordId: string }>(
        'acpx',
        toArgs('sessions', 'new', '--name', name),
      );
      names.set(id, name);
      return { id, dir: path.join(store, 'sessions', `${encodeURIComponent(id)}.json`) };
    },
    async record({ dir: file }) {
      const session = await readJsonInput(file, z.object({ closed: z.boolean().optional() }));
      const { tasks, faults } = readStream(
        (await readTextIfPresent(file.replace(/\.json$/, '.stream.ndjson'))) ?? '',
      );
      const isBusy = tasks.some(({ status }) => status === 'requested');
      return {
        source: "the session's stream",
        state: session.closed ? 'completed' : isBusy ? 'waiting' : 'created',
        tasks,
        faults,
      };
    },
    turns: {
      async prompt({ id }, text, { allow }) {
        const args = toArgs('prompt', '--session', names.get(id) ?? '', '--', text);
        return readReport(await turnCli.run('acpx', [allow ? '--approve-all' : '--deny-all', ...args]));
      },
      cancel: ({ id }) => cli.text('acpx', toArgs('cancel', '--session', names.get(id) ?? '')),
      close: ({ id }) => close(id),
    },
    oneShot: async (text) => readReport(await turnCli.run('acpx', toArgs('exec', '--', text))),
    // The owner of an open session is meant to stay for five minutes.
    async [Symbol.asyncDispose]() {
      await Promise.allSettled([...names.keys()].filter((id) => !closed.has(id)).map(close));
    },
  };
}

export const acpxDriver: PlatformDriver = {
  capabilities: ['turns', 'oneShot'],
  lacks: { approvals: 'acpx decides by a policy that comes with the prompt', restart: 'acpx has no server' },
  start: open,
};
