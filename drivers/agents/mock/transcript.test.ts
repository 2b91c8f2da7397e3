import path from 'node:path';
import { expect, test } from 'vitest';
import { conceal } from '../../core/redact.ts';
import { oneTurn, say, writeTranscript } from '../../testing/acp.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { normalise } from './normalise.ts';
import { readTranscript } from './transcript.ts';

test.each(Object.entries(SAVED_AS))('a transcript saved as %s is read', async (_, save) => {
  const content = oneTurn(say('Grüße'));
  const dir = writeFiles(tempDir(), {
    't.json': save(JSON.stringify({ schemaVersion: 1, ...content }, null, 2)),
  });
  expect(await readTranscript(path.join(dir, 't.json'))).toMatchObject(content);
});

const toolCall = { toolCallId: 'a' };

test.each([
  [{ schemaVersion: 2, ...oneTurn() }, /t\.json: schemaVersion/],
  [{}, /turns: is needed/],
  [oneTurn({ type: 'shout' }), /t\.json: turns\.0\.steps\.0\.type/],
  [
    oneTurn({ type: 'update', update: { sessionUpdate: 'nonsense' } }),
    /"nonsense" is no kind of session update/,
  ],
  [
    oneTurn({ type: 'update', update: { sessionUpdate: 'usage_update', used: null, size: 1 } }),
    /steps\.0\.update: used must be integer/,
  ],
  [
    oneTurn({ type: 'permission', toolCall, on: { alow: [] } }),
    /on\.alow: is not among allow, reject, cancelled/,
  ],
  [oneTurn({ type: 'permission', toolCall, on: { allow: [{ type: 'say' }] } }), /on\.allow\.0\.text/],
  [oneTurn({ type: 'save', file: '../x', content: '' }), /file: must be a relative path/],
])('the bad transcript %j is refused by file and field', async (content, message) => {
  await expect(readTranscript(writeTranscript(content))).rejects.toThrow(message);
});

test('a recording loses its ids, paths, times and secrets', () => {
  conceal(['sk-recorded-secret']);
  const recorded = [
    {
      toolCallId: 'toolu_01ABCDEF',
      optionId: 'allow',
      _meta: { user: 'x' },
      updatedAt: '2026-05-05T10:00:00Z',
    },
    {
      text: 'toolu_01ABCDEF in sess-12345 wrote /home/u/p/a and /home/u/.rc, not /home/user2, with sk-recorded-secret',
    },
    { text: '123e4567-e89b-12d3-a456-426614174000' },
  ];
  expect(
    normalise(recorded, {
      sessionId: 'sess-12345',
      folders: [
        ['home', '/home/u'],
        ['cwd', '/home/u/p'],
        ['tmp', '/'],
      ],
    }),
  ).toEqual([
    { toolCallId: 'id-1', optionId: 'allow', updatedAt: '1970-01-01T00:00:00.000Z' },
    { text: 'id-1 in {{sessionId}} wrote {{cwd}}/a and {{home}}/.rc, not /home/user2, with ***' },
    { text: 'id-2' },
  ]);
});

test('a transcript with too deep a nesting is refused by name', async () => {
  const update = { sessionUpdate: 'tool_call', ...toolCall, title: 'a', rawInput: 'DEEP' };
  const text = JSON.stringify({ schemaVersion: 1, ...oneTurn({ type: 'update', update }) });
  const dir = writeFiles(tempDir(), {
    't.json': text.replace('"DEEP"', '['.repeat(5000) + ']'.repeat(5000)),
  });
  await expect(readTranscript(path.join(dir, 't.json')).then(() => 'read')).rejects.toThrow(
    /t\.json: nested deeper .* 1000 levels/,
  );
});
