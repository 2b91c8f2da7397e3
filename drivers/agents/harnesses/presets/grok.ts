import type { HarnessPreset } from '../harness-schema.ts';

export const grok: HarnessPreset = {
  id: 'grok',
  title: 'Grok Build',
  status: 'rehearsed',
  // Without its script, the binary is unpacked anew into each HOME.
  npm: { name: '@xai-official/grok', version: '1.0.41', installScripts: true },
  command: ['grok', 'agent', 'stdio'],
  native: { command: ['grok', '--single', '{prompt}'] },
  env: {
    GROK_DISABLE_AUTOUPDATER: '1',
    GROK_TELEMETRY_ENABLED: '0',
    GROK_FEEDBACK_ENABLED: '0',
    GROK_MAX_RETRIES: '2',
  },
  credentials: [{ kind: 'API_KEY', fallback: 'XAI_API_KEY', env: { XAI_API_KEY: '{value}' } }],
  rehearsal: {
    env: { GROK_MODELS_BASE_URL: '{url}/v1' },
    writeTool: {
      name: 'run_terminal_command',
      arguments: { command: 'echo {text} > {file}', description: 'Write the file' },
    },
  },
};
