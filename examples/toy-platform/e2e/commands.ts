import type { OrchestratorCommands } from 'platform-e2e/config';
import { KINDS, type Line } from './journal.ts';

export const commands: Required<OrchestratorCommands> = {
  async create(cli, { process, inputs }) {
    return { id: (await cli.text('begin', process, await cli.jsonFile(inputs))).trim() };
  },

  async iterate(cli, run) {
    const state = (await cli.text('step', run.id)).trim();
    if (state === 'blocked') return { status: 'waiting', pending: await this.pending(cli, run) };
    return { status: state === 'done' ? 'completed' : 'failed', pending: [] };
  },

  async pending(cli, run) {
    const open = await cli.json<Required<Line>[]>('todo', run.id);
    return open.map(({ ask, who, text }) => ({ effectId: ask, kind: KINDS[who], prompt: text }));
  },

  async post(cli, run, effectId, result) {
    if (result.status === 'ok') await cli.text('answer', run.id, effectId, await cli.jsonFile(result.value));
    else await cli.text('give-up', run.id, effectId);
  },

  async events(cli, id) {
    return (await cli.json<Line[]>('log', id)).map(({ n, what }) => ({ seq: n, type: what }));
  },
};
