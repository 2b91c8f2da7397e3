import type { HarnessPreset } from '../harness-schema.ts';

export const droid: HarnessPreset = {
  id: 'droid',
  title: 'Droid',
  status: 'rehearsed',
  npm: { name: 'droid', version: '0.215.0' },
  command: ['droid', 'exec', '--output-format', 'acp'],
  native: { command: ['droid', 'exec', '{prompt}'] },
  env: { FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false' },
  credentials: [{ kind: 'API_KEY', fallback: 'FACTORY_API_KEY', env: { FACTORY_API_KEY: '{value}' } }],
  rehearsal: {
    files: {
      '.factory/settings.json': JSON.stringify({
        customModels: [
          {
            id: 'custom:scripted',
            model: 'scripted',
            displayName: 'scripted',
            baseUrl: '{url}/v1',
            apiKey: '{value}',
            provider: 'generic-chat-completion-api',
          },
        ],
        sessionDefaultSettings: { model: 'custom:scripted' },
      }),
    },
    writeTool: {
      name: 'Execute',
      arguments: { command: 'echo {text} > {file}', riskLevel: 'low', riskLevelReason: 'It writes one file' },
    },
  },
};
