// A platform with sessions starts the mock whenever it likes, so a test leaves each turn in a file, under its prompt.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { TurnScript } from './transcript-schema.ts';

/** Follows the mock agent's own arguments, and is followed by that file. */
export const SCRIPTS_FLAG = '--scripts';

export interface Scripted {
  prompt: string;
  script?: TurnScript;
}

export function writeScripts(file: string, all: readonly Scripted[]): void {
  // An agent may read it at any time.
  writeFileSync(`${file}.new`, JSON.stringify(all.map(({ prompt, script }) => ({ prompt, script }))));
  renameSync(`${file}.new`, file);
}

/** A platform may add to a prompt, so the longest one that the text holds is meant, and among equals the latest. */
export function matchPrompt<T extends Scripted>(all: readonly T[], text: string): T | undefined {
  return all
    .filter(({ prompt }) => text.includes(prompt))
    .sort((a, b) => a.prompt.length - b.prompt.length)
    .at(-1);
}

export function readScript(file: string, text: string): TurnScript | undefined {
  return matchPrompt(JSON.parse(readFileSync(file, 'utf8')) as Scripted[], text)?.script;
}
