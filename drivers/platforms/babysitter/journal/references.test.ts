import { createHash } from 'node:crypto';
import { truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../testing/files.ts';
import {
  completed,
  created,
  eventFile,
  eventText,
  requested,
  resolved,
  runFiles,
} from '../../../testing/journals.ts';
import { readJournal } from './read.ts';

const [TASK, RESULT, CACHE, OUTPUT] = [
  'tasks/a/task.json',
  'tasks/a/result.json',
  'state/state.json',
  'state/output.json',
];
const result = { effectId: 'a', status: 'ok' };
const opening = (data: Record<string, unknown>) => ({ [eventFile(1)]: eventText(['RUN_CREATED', data]) });
const BLOB = `tasks/a/blobs/result-${createHash('sha256').update('"large"\n').digest('hex')}.json`;
const spilled = { [RESULT]: { ...result, resultRef: BLOB } };

/** A completed run with some files replaced. Null removes one. */
function changed(changes: Record<string, unknown>) {
  const files = Object.entries({
    ...runFiles([created, requested('a'), resolved('a'), completed]),
    ...changes,
  });
  return writeFiles(tempDir(), Object.fromEntries(files.filter(([, content]) => content !== null)));
}
const findings = async (dir: string) =>
  (await readJournal(dir)).findings.map(({ file, rule }) => [file, rule]);

test.each<[string, Record<string, unknown>, string, string]>([
  ['a missing task', { [TASK]: null }, TASK, 'missing-file'],
  ['a missing result', { [RESULT]: null }, RESULT, 'missing-file'],
  ['a cut result', { [RESULT]: '{"effectId"' }, RESULT, 'readable'],
  ['an emptied result', { [RESULT]: {} }, RESULT, 'contradiction'],
  ["another effect's task", { [TASK]: { effectId: 'b' } }, TASK, 'contradiction'],
  ['a task of another kind', { [TASK]: { kind: 'shell' } }, TASK, 'contradiction'],
  ['a result with another status', { [RESULT]: { ...result, status: 'error' } }, RESULT, 'contradiction'],
  ["another invocation's result", { [RESULT]: { ...result, invocationKey: 'x' } }, RESULT, 'contradiction'],
  ['a value that has drifted', { [RESULT]: { ...result, value: 1, result: 2 } }, RESULT, 'contradiction'],
  ['a value that became null', { [RESULT]: { ...result, value: null, result: 2 } }, RESULT, 'contradiction'],
  [
    'a reference out of the run',
    { [eventFile(3)]: eventText(['EFFECT_RESOLVED', { ...result, resultRef: '../x' }]) },
    eventFile(3),
    'missing-file',
  ],
  ['a missing output', { [OUTPUT]: null }, OUTPUT, 'missing-file'],
  ['a cut output', { [OUTPUT]: '{"greeting"' }, OUTPUT, 'readable'],
  ['an empty output without a cache', { [OUTPUT]: '', [CACHE]: null }, OUTPUT, 'readable'],
  [
    'an output out of the run',
    { [eventFile(4)]: eventText(['RUN_COMPLETED', { outputRef: '/tmp/output.json' }]) },
    eventFile(4),
    'missing-file',
  ],
  ['missing inputs', opening({ inputsRef: 'inputs.json' }), 'inputs.json', 'missing-file'],
  ['a missing run.json', { ...opening({ runId: 'r' }), 'run.json': null }, 'run.json', 'missing-file'],
  [
    "another run's run.json",
    { ...opening({ runId: 'r' }), 'run.json': { runId: 's' } },
    'run.json',
    'contradiction',
  ],
  ['an edited large value', { ...spilled, [BLOB]: '"small"\n' }, BLOB, 'checksum'],
  ['a lost large value', { ...spilled, 'tasks/a/blobs/other': '' }, BLOB, 'missing-file'],
  [
    'an error under another name',
    {
      [eventFile(3)]: eventText([
        'EFFECT_RESOLVED',
        { effectId: 'a', status: 'error', resultRef: RESULT, error: { name: 'A' } },
      ]),
      [RESULT]: { status: 'error', error: { name: 'B' } },
    },
    RESULT,
    'contradiction',
  ],
  ['a repeated sequence number', { [eventFile(4, 5)]: eventText(['NOTE']) }, eventFile(4, 5), 'sequence'],
  ['a tail that the cache has seen', { [eventFile(4)]: null, [OUTPUT]: null }, CACHE, 'lost-tail'],
  ['a tail that the output shows', { [eventFile(4)]: null, [CACHE]: null }, OUTPUT, 'lost-tail'],
  [
    'a tail that a result shows',
    { [eventFile(3)]: null, [eventFile(4)]: null, [CACHE]: null, [OUTPUT]: null },
    RESULT,
    'lost-tail',
  ],
  [
    'a tail that was replaced',
    { [eventFile(4)]: null, [eventFile(4, 9)]: eventText(completed) },
    CACHE,
    'lost-tail',
  ],
])('%s is named by file and rule', async (_, changes, file, rule) => {
  expect(await findings(changed(changes))).toEqual([[file, rule]]);
});

test.each<[string, Record<string, unknown>]>([
  ['a damaged cache, which the platform rebuilds', { [CACHE]: '{' }],
  [
    'a cache that was rebuilt after git left out the output',
    { [OUTPUT]: null, [CACHE]: { rebuildReason: 'missing_cache' } },
  ],
  ['an output that is no object', { [OUTPUT]: 'null' }],
  ['a large value', { ...spilled, [BLOB]: '"large"\r\n' }],
  ['a large value that git left out', spilled],
  [
    'a process that was assigned later',
    {
      ...opening({ processId: 'bare-run' }),
      [eventFile(5)]: eventText(['PROCESS_ASSIGNED', { processId: 'p' }]),
      'run.json': { processId: 'p' },
    },
  ],
  ["an agent's own result.json, not yet posted", { 'tasks/b/result.json': { status: 'done' } }],
  [
    'a reference written on Windows',
    { [eventFile(3)]: eventText(['EFFECT_RESOLVED', { ...result, resultRef: 'tasks\\a\\result.json' }]) },
  ],
  [
    'a value patched by a recovery',
    { [RESULT]: { ...result, value: 1, result: 2 }, 'journal.process-error.bak.1/x': '' },
  ],
])('%s is no finding', async (_, changes) => {
  expect(await findings(changed(changes))).toEqual([]);
});

test('an oversized event is refused unread, with the limit', async () => {
  const dir = changed({});
  truncateSync(path.join(dir, eventFile(4)), 17 * 1024 * 1024);
  expect((await readJournal(dir)).findings).toEqual([
    { file: eventFile(4), rule: 'size', message: 'the file has 17 MB, over the limit of 16 MB' },
  ]);
});
