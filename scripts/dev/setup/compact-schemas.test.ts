import { readdirSync, readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { quickCheck } from '../../../drivers/agents/acp/quick-check.ts';
import { readDefinitions } from '../../../drivers/agents/acp/schema.ts';
import { transcriptSchema } from '../../../drivers/agents/mock/transcript-schema.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { compact, compactSchemas, toJsonSchema } from './compact-schemas.ts';

const schemas = compactSchemas();
const shipped = (file: string) => JSON.parse(readFileSync(ownFile('fixtures/transcripts', file), 'utf8'));
const STRANGERS = [null, true, -1, 1.5, 2 ** 30, '', 'other', '../x', '/x', 'C:\\x', [], [1], {}];

/** Every copy of a value in which one part is replaced, left out, or joined by another field. */
function mutate(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return STRANGERS;
  const entries = Object.entries(value);
  const rebuild = (changed: [string, unknown][]) =>
    Array.isArray(value) ? changed.map(([, item]) => item) : Object.fromEntries(changed);
  return [
    ...STRANGERS,
    rebuild([...entries, ['constructor', []]]),
    ...entries.flatMap(([key, item], index) => [
      rebuild(entries.toSpliced(index, 1)),
      ...mutate(item).map((changed) => rebuild(entries.with(index, [key, changed]))),
    ]),
  ];
}

test('the quick check and ajv agree on frames, whole or broken in any one place', () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  ajv.addSchema({ $defs: readDefinitions() }, 'acp');
  const server = { name: 's', command: 'c', args: ['a'], env: [{ name: 'A', value: 'b' }] };
  const samples: [string, unknown][] = [
    ['InitializeRequest', { protocolVersion: 1, clientCapabilities: { fs: { readTextFile: true } } }],
    ['NewSessionRequest', { cwd: '/', mcpServers: [server] }],
    ['PromptRequest', { sessionId: 's', prompt: [{ type: 'resource', resource: { uri: 'u', text: 't' } }] }],
    ['RequestPermissionResponse', { outcome: { outcome: 'selected', optionId: 'a' } }],
    ['CreateElicitationResponse', { action: 'accept', content: { a: 1 } }],
    ...shipped('every-update.json').turns[0].steps.flatMap(({ update }: { update?: object }) =>
      update ? [['SessionUpdate', update]] : [],
    ),
  ];
  for (const [name, sample] of samples) {
    expect(quickCheck(schemas, name, sample), name).toBe(true);
    const differs = (value: unknown) =>
      quickCheck(schemas, name, value) !== ajv.validate(`acp#/$defs/${name}`, value);
    expect(mutate(sample).filter(differs), name).toEqual([]);
  }
});

test.each(readdirSync(ownFile('fixtures/transcripts')))('the quick check accepts %s', (file) => {
  expect(quickCheck(schemas, 'transcript', shipped(file))).toBe(true);
});

test('the quick check accepts no transcript that its zod schema refuses', () => {
  const steps = [
    { type: 'save', file: 'a.txt', content: '' },
    { type: 'update', update: { sessionUpdate: 'usage_update', used: 1, size: 2 } },
    { type: 'permission', toolCall: { toolCallId: 'a' }, on: { allow: [{ type: 'exit', code: 3 }] } },
    { type: 'terminal', command: 'c', args: ['a'], otherwise: [{ type: 'stop', reason: 'refusal' }] },
  ];
  const modes = { currentModeId: 'a', availableModes: [] };
  const accepted = mutate({ schemaVersion: 1, modes, turns: [{ steps }] }).filter((value) =>
    quickCheck(schemas, 'transcript', value),
  );
  expect(accepted).not.toEqual([]);
  expect(accepted.filter((value) => !transcriptSchema.safeParse(value).success)).toEqual([]);
});

test('a rule that the quick check would miss fails the build', () => {
  expect(() => compact({ items: { maxLength: 1 } })).toThrow('"maxLength"');
  expect(() => toJsonSchema(z.object({ a: z.string().refine(Boolean) }))).toThrow(
    '"properties.a" has no meta',
  );
});
