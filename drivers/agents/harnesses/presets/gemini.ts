import type { HarnessPreset } from '../harness-schema.ts';

const geminiSettings = (selectedType: string): Record<string, string> => ({
  '.gemini/settings.json': JSON.stringify({
    security: { auth: { selectedType } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 2 },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  }),
});

export const gemini: HarnessPreset = {
  id: 'gemini',
  title: 'Gemini CLI',
  status: 'rehearsed',
  npm: { name: '@google/gemini-cli', version: '0.72.0' },
  command: ['gemini', '--acp'],
  native: { command: ['gemini', '--prompt', '{prompt}'] },
  env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  credentials: [
    {
      kind: 'API_KEY',
      fallback: 'GEMINI_API_KEY',
      env: { GEMINI_API_KEY: '{value}' },
      files: geminiSettings('gemini-api-key'),
    },
    {
      kind: 'AUTH_JSON',
      files: { ...geminiSettings('oauth-personal'), '.gemini/oauth_creds.json': '{value}' },
    },
  ],
  rehearsal: {
    // Without a model it first asks another one which to take.
    env: { GOOGLE_GEMINI_BASE_URL: '{url}', GEMINI_MODEL: 'gemini-2.5-flash' },
    writeTool: { name: 'write_file', arguments: { file_path: '{file}', content: '{text}' } },
  },
};
