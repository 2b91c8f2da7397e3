import type { HarnessPreset } from '../harness-schema.ts';

const codexConfig = (top = '', tables = ''): Record<string, string> => ({
  '.codex/config.toml': `${top}
approval_policy = "never"
sandbox_mode = "workspace-write"
# A login shell would take the sandbox's bins off PATH.
allow_login_shell = false
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
${tables}`,
});

export const codex: HarnessPreset = {
  id: 'codex',
  title: 'Codex',
  status: 'rehearsed',
  npm: { name: '@agentclientprotocol/codex-acp', version: '2.13.0' },
  command: ['codex-acp'],
  native: {
    npm: { name: '@openai/codex', version: '0.177.3' },
    command: ['codex', 'exec', '--skip-git-repo-check', '{prompt}'],
  },
  files: codexConfig(),
  credentials: [
    {
      kind: 'API_KEY',
      fallback: 'OPENAI_API_KEY',
      files: { '.codex/auth.json': '{ "OPENAI_API_KEY": "{value}" }' },
    },
    { kind: 'AUTH_JSON', rotatesIn: '.codex/auth.json' },
  ],
  // After a 429 its turn ends with end_turn.
  failureSign: '"type":"systemError"',
  rehearsal: {
    // The default model calls its tools in a way that the scripted one cannot.
    files: codexConfig(
      'model = "scripted"\nmodel_provider = "scripted"',
      '[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nwire_api = "responses"\nrequires_openai_auth = true',
    ),
    writeTool: { name: 'exec_command', arguments: { cmd: 'echo {text} > {file}' } },
    // By default it stops waiting for a command after ten seconds.
    shellTool: { name: 'exec_command', arguments: { cmd: '{command}', yield_time_ms: 30_000 } },
  },
};
