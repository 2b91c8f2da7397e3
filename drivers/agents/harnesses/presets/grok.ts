import type { HarnessPreset } from '../harness-schema.ts';

/** It is not on npm, so the machine has to bring it. */
export const grok: HarnessPreset = {
  id: 'grok',
  title: 'Grok Build',
  command: ['grok', 'agent', 'stdio'],
  credentials: [{ kind: 'API_KEY', fallback: 'XAI_API_KEY', env: { XAI_API_KEY: '{value}' } }],
};
