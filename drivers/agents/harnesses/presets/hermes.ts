import type { HarnessPreset } from '../harness-schema.ts';

/** It is a Python program, so the machine has to bring it. */
export const hermes: HarnessPreset = {
  id: 'hermes',
  title: 'Hermes',
  command: ['hermes', 'acp'],
  native: { command: ['hermes', '-z', '{prompt}'] },
  credentials: [{ kind: 'API_KEY', fallback: 'OPENROUTER_API_KEY', env: { OPENROUTER_API_KEY: '{value}' } }],
};
