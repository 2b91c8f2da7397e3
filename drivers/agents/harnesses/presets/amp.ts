import type { HarnessPreset } from '../harness-schema.ts';

/** It speaks no ACP, and its model is always its vendor's. */
export const amp: HarnessPreset = {
  id: 'amp',
  title: 'Amp',
  status: 'started',
  // Its script puts the native binary in the place of a stub.
  npm: { name: '@ampcode/cli', version: '0.0.1790142911-g7618fb', installScripts: true },
  native: { command: ['amp', '--execute', '{prompt}'] },
  env: { AMP_SKIP_UPDATE_CHECK: '1' },
  credentials: [{ kind: 'API_KEY', fallback: 'AMP_API_KEY', env: { AMP_API_KEY: '{value}' } }],
  rehearsal: { env: { AMP_URL: '{url}' } },
};
