import type { HarnessPreset } from '../harness-schema.ts';

/** It is not on npm, so the machine has to bring it. */
export const antigravity: HarnessPreset = {
  id: 'antigravity',
  title: 'Antigravity',
  command: ['agy_acp_server.par', '--uid='],
  credentials: [{ kind: 'API_KEY', fallback: 'GEMINI_API_KEY', env: { GEMINI_API_KEY: '{value}' } }],
};
