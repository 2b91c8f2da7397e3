import { readFileSync } from 'node:fs';
import path from 'node:path';
import { isTooDeep } from '../../core/nesting.ts';
import { isSurelyValid } from '../acp/schema.ts';
import type { Transcript } from './transcript-schema.ts';

const DEFAULT_TRANSCRIPT: Transcript = {
  schemaVersion: 1,
  turns: [{ steps: [{ type: 'say', text: 'Hello from the mock agent.' }] }],
};

/** The transcript, if the quick check accepts it. That saves loading zod, which takes longer than a whole turn. */
function readIfValid(file: string): Transcript | undefined {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    if (isTooDeep(text)) return undefined;
    const value: unknown = JSON.parse(text);
    return isSurelyValid('transcript', value) ? (value as Transcript) : undefined;
  } catch {
    return undefined;
  }
}

export async function readTranscript(file?: string): Promise<Transcript> {
  if (file === undefined) return DEFAULT_TRANSCRIPT;
  const valid = readIfValid(file);
  if (valid) return valid;
  const [{ readJsonInput }, { transcriptSchema }] = await Promise.all([
    import('../../core/json.ts'),
    import('./transcript-schema.ts'),
  ]);
  return readJsonInput(file, transcriptSchema);
}

export async function transcriptFile(nameOrPath?: string): Promise<string | undefined> {
  if (nameOrPath === undefined) return undefined;
  // The mock agent starts sooner without the code that looks up a name.
  if (path.extname(nameOrPath)) return path.resolve(nameOrPath);
  return (await import('../../core/own-files.ts')).fixtureFile('transcripts', nameOrPath, '.json');
}
