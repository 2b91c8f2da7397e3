import type { HarnessPreset } from '../harness-schema.ts';

// JSON is YAML too.
const settings = (more: object = {}): Record<string, string> => ({
  '.omp/agent/config.yml': JSON.stringify({
    startup: { checkUpdate: false },
    retry: { maxRetries: 1 },
    // It would look for model servers on this machine's well-known ports.
    disabledProviders: ['ollama', 'llama.cpp', 'lm-studio'],
    ...more,
  }),
});

export const omp: HarnessPreset = {
  id: 'omp',
  title: 'omp',
  status: 'rehearsed',
  npm: { name: '@oh-my-pi/pi-coding-agent', version: '18.2.3' },
  runtime: { name: 'bun', version: '>=1.3.14' },
  command: ['omp', 'acp'],
  native: { command: ['omp', '-p', '{prompt}'] },
  files: settings(),
  credentials: [{ kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } }],
  failedAnswer: String.raw`^[45]\d\d `,
  rehearsal: {
    files: {
      ...settings({ modelRoles: { default: 'scripted/model' } }),
      '.omp/agent/models.yml': JSON.stringify({
        providers: {
          scripted: {
            baseUrl: '{url}/v1',
            api: 'openai-completions',
            apiKey: '{value}',
            models: [{ id: 'model' }],
          },
        },
      }),
    },
    writeTool: { name: 'write', arguments: { path: '{file}', content: '{text}' } },
  },
};
