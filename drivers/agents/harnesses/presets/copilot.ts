import type { HarnessPreset } from '../harness-schema.ts';

export const copilot: HarnessPreset = {
  id: 'copilot',
  title: 'Copilot CLI',
  status: 'rehearsed',
  npm: { name: '@github/copilot', version: '1.0.102' },
  command: ['copilot', '--acp'],
  native: { command: ['copilot', '--silent', '--prompt', '{prompt}'] },
  env: { COPILOT_AUTO_UPDATE: 'false' },
  credentials: [
    { kind: 'TOKEN', fallback: 'COPILOT_GITHUB_TOKEN', env: { COPILOT_GITHUB_TOKEN: '{value}' } },
  ],
  failedAnswer: String.raw`(^|Retrying\.\.\.)Error: `,
  rehearsal: {
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: '{url}/v1',
      COPILOT_PROVIDER_API_KEY: '{value}',
      COPILOT_MODEL: 'scripted',
    },
    writeTool: {
      name: 'bash',
      arguments: { command: 'echo {text} > {file}', description: 'Write the file' },
    },
  },
};
