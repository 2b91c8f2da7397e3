import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { requireFile } from './file.ts';

test.each([
  ['Hi\n', undefined, /^holds: .* is in the project/],
  ['', undefined, /^fails: .* is empty/],
  ['', '', /^holds: .* the expected content/],
  ['\uFEFFHi\r\n', 'Hi\n', /^holds: .* the expected content/],
  ['Hi\nHi\n', 'Hi\n', /^fails: .* other content/],
  ['Hi', 'Hi\n', /^fails: .* other content/],
  ['Oh, hi!', /HI/gi, /^holds: .* the expected content/],
  ['Bye', /hi/, /^fails: .* other content/],
])('a file of %j against %s', async (text, content, outcome) => {
  const project = writeFiles(tempDir(), { 'a.txt': text });
  const said = await requireFile(project, 'a.txt', content).then(
    (note) => `holds: ${note}`,
    (error: unknown) => `fails: ${String(error)}`,
  );
  expect(said).toMatch(outcome);
});
