import { generateKeyPairSync } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../testing/files.ts';
import { completed, created, requested, resolved, runFiles, type Event } from '../../../testing/journals.ts';
import { corrupt, CORRUPTIONS, NothingToCorrupt } from './corrupt.ts';
import { readJournal } from './read.ts';

const SEEDED = { seed: 20261225, numRuns: 25 };
const { publicKey, privateKey } = generateKeyPairSync('ed25519');
const signing = { key: publicKey, field: 'signature' };

/** Effects that overlap and end in any way, among informational events, with or without an ending. */
const healthyRun = fc
  .record({
    moves: fc.array(
      fc.tuple(
        fc.constantFrom('request', 'ok', 'error', 'cancel', 'log'),
        fc.nat(),
        fc.string({ unit: 'grapheme' }),
      ),
      { maxLength: 10 },
    ),
    ending: fc.constantFrom<Event[]>(
      [],
      [completed],
      [['RUN_FAILED']],
      [['RUN_HALTED']],
      [['PROCESS_RUNTIME_ERROR']],
    ),
    cacheLag: fc.nat(3),
  })
  .map(({ moves, ending, cacheLag }) => {
    const open: string[] = [];
    const middle = moves.map(([move, n, text], index): Event => {
      if (move === 'log') return [`NOTE_${n % 3}`, { text }];
      const [effectId] = move === 'request' ? [] : open.splice(n % open.length, 1);
      if (!effectId) return (open.push(`e${index}`), requested(`e${index}`));
      return move === 'cancel' ? ['EFFECT_CANCELLED', { effectId }] : resolved(effectId, move);
    });
    return runFiles([created, requested('first'), resolved('first'), ...middle, ...ending], {
      cacheLag,
      key: privateKey,
    });
  });

test('no healthy run has a finding, also after git and another OS have had it', () =>
  fc.assert(
    fc.asyncProperty(healthyRun, async (files) => {
      const dir = writeFiles(tempDir(), files);
      const { findings, state } = await readJournal(dir, signing);
      expect(findings).toEqual([]);

      const saved = Object.entries(files).map(([file, content]) => {
        const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
        return [file, `\uFEFF${text.replaceAll('\n', '\r\n')}`];
      });
      const litter = [
        'journal/.DS_Store',
        'journal/._000001.json',
        'journal/Thumbs.db',
        'journal/desktop.ini',
        'tasks/.DS_Store',
      ];
      writeFiles(dir, Object.fromEntries([...saved, ...litter.map((file) => [file, '\0'])]));
      rmSync(path.join(dir, 'state'), { recursive: true });
      expect(await readJournal(dir, signing)).toMatchObject({ findings: [], state });
    }),
    SEEDED,
  ));

const RULES = {
  tamper: 'checksum',
  truncate: 'readable',
  drop: 'sequence',
  'drop-tail': 'lost-tail',
  reorder: 'ulid-order',
  drift: 'contradiction',
  signature: 'signature',
};

test.each(CORRUPTIONS)('every "%s" is found under its rule', (kind) =>
  fc.assert(
    fc.asyncProperty(healthyRun, fc.nat(), async (files, seed) => {
      const dir = writeFiles(tempDir(), files);
      const damage = await corrupt(dir, kind, seed);
      expect(
        (await readJournal(dir, signing)).findings.map(({ rule }) => rule),
        damage,
      ).toContain(RULES[kind]);
    }),
    SEEDED,
  ),
);

test('the seed decides the damage', async () => {
  const files = runFiles([created, requested('a'), resolved('a'), completed]);
  const [first, again, other] = await Promise.all(
    [1, 1, 2].map((seed) => corrupt(writeFiles(tempDir(), files), 'truncate', seed)),
  );
  expect([again === first, other === first]).toEqual([true, false]);
});

test('an unsigned run has no signature to corrupt, and fails where signing is declared', async () => {
  const dir = writeFiles(tempDir(), runFiles([created]));
  await expect(corrupt(dir, 'signature', 1)).rejects.toThrow(NothingToCorrupt);
  expect((await readJournal(dir, signing)).findings).toMatchObject([
    { message: 'the event has no signature' },
  ]);
});
