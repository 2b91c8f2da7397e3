import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { requireFile } from './file.ts';

test.each([
  ['Hi\n', undefined, 'is in the project'],
  ['', undefined, 'is empty'],
  ['', '', 'the expected content'],
  ['\uFEFFHi\r\n', 'Hi\n', 'the expected content'],
  ['Hi\nHi\n', 'Hi\n', 'other content'],
  ['Hi', 'Hi\n', 'other content'],
  ['Oh, hi!', /HI/gi, 'the expected content'],
  ['Bye', /hi/, 'other content'],
])('a file of %j against %s', async (text, content, said) => {
  const project = writeFiles(tempDir(), { 'a.txt': text });
  expect(await requireFile(project, 'a.txt', content).catch(String)).toContain(said);
});
