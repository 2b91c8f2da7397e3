import type { HarnessPreset } from '../harness-schema.ts';

const openCodeConfig = (more: object = {}): Record<string, string> => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({ autoupdate: false, share: 'disabled', ...more }),
});

export const openCode: HarnessPreset = {
  id: 'opencode',
  title: 'OpenCode',
  status: 'rehearsed',
  // Its script puts the native binary in the place of a stub.
  npm: { name: 'opencode-ai', version: '1.19.5', installScripts: true },
  command: ['opencode', 'acp'],
  native: { command: ['opencode', 'run', '{prompt}'] },
  env: {
    ...openCodeConfig(),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
  },
  credentials: [
    { kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } },
    { kind: 'AUTH_JSON', rotatesIn: '.local/share/opencode/auth.json' },
  ],
  rehearsal: {
    env: openCodeConfig({
      model: 'scripted/model',
      enabled_providers: ['scripted'],
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: '{url}/v1', apiKey: '{env:ANTHROPIC_API_KEY}' },
          models: { model: { name: 'model' } },
        },
      },
    }),
    writeTool: { name: 'write', arguments: { filePath: '{file}', content: '{text}' } },
  },
};
