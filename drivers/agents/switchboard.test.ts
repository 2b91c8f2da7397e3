import { expect, test } from 'vitest';
import { matchPrompt } from './mock/scripts.ts';
import { Switchboard } from './switchboard.ts';

const newAgent = () => ({ alive: true, kill: () => undefined });
const prompt = (text: string) => ({ type: 'prompt', text }) as const;
const end = (text: string) => ({ type: 'end', stopReason: 'end_turn', text }) as const;
const board = () => new Switchboard(() => undefined);

test('the receipts of two sessions in one agent go each to its own turn', async () => {
  const [switchboard, agent] = [board(), newAgent()];
  const [left, right] = [switchboard.expect('left'), switchboard.expect('right')];
  await switchboard.route(prompt('Context.\nleft'), { agent, session: 'a' });
  await switchboard.route(prompt('right'), { agent, session: 'b' });
  await switchboard.route(end('L'), { agent, session: 'a' });
  await switchboard.route(end('R'), { agent, session: 'b' });
  expect([left.find('end')?.text, right.find('end')?.text]).toEqual(['L', 'R']);
});

test('a changed prompt, and a violation before it, count against the latest turn', async () => {
  const [switchboard, agent] = [board(), newAgent()];
  const turn = switchboard.expect('<b>hi</b>');
  await switchboard.route({ type: 'violation', message: 'bad' }, { agent });
  await switchboard.route(prompt('hi'), { agent });
  expect(turn.receipts.map(({ type }) => type)).toEqual(['violation', 'prompt']);
});

test('an agent that is killed as it tells of its end has not ended its turn', async () => {
  const [switchboard, agent] = [board(), newAgent()];
  const turn = switchboard.expect('go');
  turn.holds = ({ type }) => type === 'end';
  await switchboard.route(prompt('go'), { agent });
  const passed = switchboard.route(end('Done'), { agent });
  expect(turn.held).toEqual(end('Done'));
  turn.kill();
  turn.letGo();
  await passed;
  expect(turn.receipts).toEqual([prompt('go')]);
});

test('a prompt that holds a shorter one means the longer', () => {
  const all = [{ prompt: 'Run it twice' }, { prompt: 'Run it' }];
  expect(matchPrompt(all, 'Run it twice')).toBe(all[0]);
  expect(matchPrompt(all, 'Walk')).toBeUndefined();
});
