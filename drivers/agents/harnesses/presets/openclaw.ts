import type { HarnessPreset } from '../harness-schema.ts';

const settings = (defaults: object = {}, more: object = {}): Record<string, string> => ({
  '.openclaw/openclaw.json': JSON.stringify({
    gateway: {
      mode: 'local',
      bind: 'loopback',
      auth: { mode: 'token', token: '{value}' },
      controlUi: { enabled: false },
    },
    update: { checkOnStart: false },
    agents: { defaults: { workspace: '{project}', skipBootstrap: true, ...defaults } },
    ...more,
  }),
});

export const openClaw: HarnessPreset = {
  id: 'openclaw',
  title: 'OpenClaw',
  status: 'rehearsed',
  npm: { name: 'openclaw', version: '2026.9.6' },
  runtime: { name: 'node', version: '>=24.16 <25 || >=26.1' },
  command: ['openclaw', 'acp'],
  server: ['gateway', '--port', '{port}'],
  native: { command: ['openclaw', 'agent', 'exec', '{prompt}'] },
  env: {
    OPENCLAW_DISABLE_BONJOUR: '1',
    OPENCLAW_GATEWAY_PORT: '{port}',
    OPENCLAW_NO_AUTO_UPDATE: '1',
    OPENCLAW_NO_RESPAWN: '1',
    OPENCLAW_SKIP_CHANNELS: '1',
    OPENCLAW_SKIP_CRON: '1',
  },
  files: settings(),
  credentials: [{ kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } }],
  rehearsal: {
    files: settings(
      { model: { primary: 'scripted/model' } },
      {
        models: {
          providers: {
            scripted: {
              baseUrl: '{url}/v1',
              api: 'openai-completions',
              apiKey: '{value}',
              models: [{ id: 'model', name: 'model' }],
            },
          },
        },
      },
    ),
    writeTool: { name: 'write', arguments: { path: '{file}', content: '{text}' } },
  },
};
