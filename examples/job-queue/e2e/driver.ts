import path from 'node:path';
import type { PlatformDriver, Progress, Task } from 'platform-e2e/config';
import { readJob, removeEnding, type Line } from './store.ts';

export const driver: PlatformDriver = {
  capabilities: ['steps', 'replay'],

  start({ home, cli }) {
    const file = path.join(home, '.jobq', 'jobs.jsonl');
    const pending = async ({ id }: { id: string }): Promise<Task[]> => {
      const open = await cli.json<Required<Line>[]>('jobq', ['open', id]);
      return open.map(({ task, prompt }) => ({ id: task, kind: 'agent', prompt }));
    };
    return {
      async create({ inputs }) {
        return { id: (await cli.text('jobq', ['add', ...(inputs as string[])])).trim(), dir: file };
      },
      locate: () => file,
      record: ({ id }) => readJob(file, id),
      steps: {
        async iterate(run) {
          const status = (await cli.text('jobq', ['tick', run.id])).trim() as Progress['status'];
          return { status, tasks: await pending(run) };
        },
        pending,
        post: (_run, task, result) =>
          result.status === 'ok'
            ? cli.text('jobq', ['answer', task, JSON.stringify(result.value)])
            : cli.text('jobq', ['fail', task, result.error.message]),
        // The worker stores the result itself, so there is no report to return.
        async dispatch({ task, agent, cli: turnCli }) {
          await turnCli.text('jobq', ['work', task.id, agent.path]);
        },
      },
      replay: { rewind: ({ id }) => removeEnding(file, id) },
    };
  },
};
