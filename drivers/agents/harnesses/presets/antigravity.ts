import type { HarnessPreset } from '../harness-schema.ts';

/** It is not on npm, so the machine has to bring it. The ACP server is a download of its own, beside `agy`. */
export const antigravity: HarnessPreset = {
  id: 'antigravity',
  title: 'Antigravity',
  command:
    process.platform === 'win32'
      ? ['agy_acp_server.exe']
      : ['agy_acp_server.par', ...(process.platform === 'linux' ? ['--uid='] : [])],
  native: { command: ['agy', '--prompt', '{prompt}'] },
  env: { AGY_CLI_DISABLE_AUTO_UPDATE: 'true' },
  credentials: [
    {
      kind: 'API_KEY',
      fallback: 'GEMINI_API_KEY',
      env: { GEMINI_API_KEY: '{value}' },
      // The key alone is not enough: the server opens no session until a method is chosen.
      files: {
        '.gemini/antigravity-acp/settings.json': JSON.stringify({ auth: { type: 'gemini-api-key' } }),
      },
    },
  ],
};
