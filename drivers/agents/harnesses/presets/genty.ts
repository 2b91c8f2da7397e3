import type { HarnessPreset } from '../harness-schema.ts';

/** babysitter's own harness, which is built in that checkout. It speaks no ACP. */
export const genty: HarnessPreset = {
  id: 'genty',
  title: 'genty',
  runtime: { name: 'node', version: '>=22.13' },
  native: { command: ['genty', 'yolo', '--prompt', '{prompt}'] },
  credentials: [{ kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } }],
};
