import path from 'node:path';
import { expect, test } from 'vitest';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { generateConversation, listKills, listNeeds } from './case.ts';
import { isSavedConversation, readSavedConversation } from './saved.ts';

const can = { permissions: true, approvals: true, cancel: true, restart: true };
const turn = { session: 1, says: ['One.'] };
const saved = (conversation: object) => ({
  schemaVersion: 1,
  invariant: 'output',
  message: 'It broke.',
  conversation,
});
const store = (content: unknown) => path.join(writeFiles(tempDir(), { 'a.json': content }), 'a.json');

test.each(Object.entries(SAVED_AS))('a conversation that is saved as %s reads the same', async (_, save) => {
  const one = saved({ turns: [turn] });
  const file = store(save(JSON.stringify(one, null, 2)));
  expect([isSavedConversation(file), await readSavedConversation(file, can)]).toEqual([true, one]);
});

test.each([[{ case: {} }], ['{ "conversation":'], ['[]']])('%j is no conversation', (content) => {
  expect(isSavedConversation(store(content))).toBe(false);
});

test.each([
  ['permissions', { turns: [{ ...turn, asks: 'deny' }] }],
  ['approvals', { turns: [{ ...turn, asks: 'cancel' }] }],
  ['cancel', { turns: [turn, { ...turn, ends: 'cancel' }] }],
  ['restart', { turns: [turn], kill: { whom: 'server', at: 'gate' } }],
])('a conversation that needs %s is refused for a driver without it', async (name, conversation) => {
  const file = store(saved(conversation));
  await expect(readSavedConversation(file, { ...can, [name]: false })).rejects.toThrow(`needs "${name}"`);
});

test.each(Object.keys(can))('no generated conversation needs %s of a driver without it', (name) => {
  const limited = { ...can, [name]: false };
  const plain = Array.from({ length: 100 }, (_, number) => generateConversation(1, number, limited));
  const needs = plain.flatMap((one) => [one, ...listKills(one, limited)]).flatMap(listNeeds);
  expect(needs).not.toContain(name);
});
