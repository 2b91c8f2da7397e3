import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { JournalReader } from 'platform-e2e/config';

export interface Line {
  n: number;
  what: string;
  at: string;
  ask?: string;
  who?: 'bot' | 'person';
  text?: string;
  answer?: unknown;
  result?: unknown;
}

export const KINDS = { bot: 'agent', person: 'breakpoint' };
const ENDINGS: Record<string, 'completed' | 'failed' | undefined> = { done: 'completed', broken: 'failed' };
const REPLIES: Record<string, 'resolved' | 'error' | undefined> = {
  answered: 'resolved',
  'gave-up': 'error',
};

async function linesOf(dir: string): Promise<Line[]> {
  const text = await readFile(path.join(dir, 'log.jsonl'), 'utf8');
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Line);
}

export const reader: JournalReader = {
  async read({ dir }) {
    const lines = await linesOf(dir);
    const effects = lines.flatMap(({ ask, who }) => {
      if (!ask || !who) return [];
      const reply = lines.find((line) => line.ask === ask && REPLIES[line.what]);
      const status = REPLIES[reply?.what ?? ''] ?? ('requested' as const);
      return { effectId: ask, kind: KINDS[who], status, value: reply?.answer };
    });
    const waits = effects.some(({ status }) => status === 'requested');
    return {
      events: lines.map(({ n, what, at, ...data }) => ({ seq: n, type: what, recordedAt: at, data })),
      state: ENDINGS[lines.at(-1)?.what ?? ''] ?? (waits ? 'waiting' : 'created'),
      effects,
      output: lines.at(-1)?.result,
      faults: lines[0]?.what === 'begun' ? [] : ['The log does not start with "begun"'],
    };
  },

  async rewind({ dir }) {
    const kept = (await linesOf(dir)).filter(({ what }) => !ENDINGS[what]);
    await writeFile(path.join(dir, 'log.jsonl'), kept.map((line) => `${JSON.stringify(line)}\n`).join(''));
  },
};
