import type { HarnessPreset } from '../harness-schema.ts';

/** It is not on npm, so the machine has to bring it. */
export const cursor: HarnessPreset = {
  id: 'cursor',
  title: 'Cursor',
  command: ['cursor-agent', 'acp'],
  credentials: [{ kind: 'API_KEY', fallback: 'CURSOR_API_KEY', env: { CURSOR_API_KEY: '{value}' } }],
};
