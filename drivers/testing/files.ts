import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that goes away with the test. Its name has a space, as people's folders do. */
export function tempDir() {
  const dir = mkdtempSync(path.join(realpathSync(tmpdir()), 't '));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Objects are written as JSON. */
export function writeFiles(root: string, files: Record<string, unknown>) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(path.join(root, file), raw ? content : JSON.stringify(content, null, 2));
  }
  return root;
}

/** The ways in which editors and shells save the same text. */
export const SAVED_AS = {
  plain: (text: string) => Buffer.from(text),
  'BOM and CRLF': (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'UTF-16': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
};
