import type { HarnessPreset } from '../harness-schema.ts';

const settings = (more: object = {}): Record<string, string> => ({
  '.pi/agent/settings.json': JSON.stringify({ quietStartup: true, retry: { maxRetries: 1 }, ...more }),
});

export const pi: HarnessPreset = {
  id: 'pi',
  title: 'pi',
  status: 'rehearsed',
  // pi speaks no ACP itself. This adapter is a third party's.
  npm: { name: '@earendil-works/pi-coding-agent', version: '1.10.0', also: ['pi-acp@0.0.34'] },
  runtime: { name: 'node', version: '>=22.19' },
  command: ['pi-acp'],
  native: { command: ['pi', '-p', '{prompt}'] },
  env: { PI_OFFLINE: '1', PI_TELEMETRY: '0' },
  files: settings(),
  credentials: [{ kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } }],
  // The adapter drops the provider's error.
  failedAnswer: '^$',
  rehearsal: {
    files: {
      ...settings({ defaultProvider: 'scripted', defaultModel: 'model' }),
      '.pi/agent/models.json': JSON.stringify({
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
