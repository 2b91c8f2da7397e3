import type { HarnessPreset } from '../harness-schema.ts';

/** It is not on npm, so the machine has to bring it. Its installer also gives it the name `cursor-agent`. */
export const cursor: HarnessPreset = {
  id: 'cursor',
  title: 'Cursor',
  command: ['agent', 'acp'],
  native: { command: ['cursor-agent', '--print', '--trust', '{prompt}'] },
  credentials: [
    { kind: 'API_KEY', fallback: 'CURSOR_API_KEY', env: { CURSOR_API_KEY: '{value}' } },
    { kind: 'AUTH_TOKEN', env: { CURSOR_AUTH_TOKEN: '{value}' } },
  ],
};
