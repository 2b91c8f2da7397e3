// Each switches off its updates and telemetry, and retries only briefly, so that a refusal is told in seconds.
import type { HarnessPreset } from './harness-schema.ts';

const claudeCode: HarnessPreset = {
  id: 'claude-code',
  title: 'Claude Code',
  status: 'rehearsed',
  // The adapter brings its own Claude Code.
  npm: { name: '@agentclientprotocol/claude-agent-acp', version: '0.101.0' },
  command: ['claude-agent-acp'],
  env: {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
    CLAUDE_CODE_MAX_RETRIES: '2',
    DISABLE_AUTOUPDATER: '1',
  },
  files: { '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'default' } }) },
  credentials: [
    { kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } },
    { kind: 'OAUTH_TOKEN', env: { CLAUDE_CODE_OAUTH_TOKEN: '{value}' } },
    { kind: 'AUTH_JSON', files: { '.claude/.credentials.json': '{value}' } },
  ],
  rehearsal: {
    env: { ANTHROPIC_BASE_URL: '{url}' },
    writeTool: { name: 'Write', arguments: { file_path: '{file}', content: '{text}' } },
  },
};

const codexConfig = (top = '', tables = ''): Record<string, string> => ({
  '.codex/config.toml': `${top}
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
${tables}`,
});

const codex: HarnessPreset = {
  id: 'codex',
  title: 'Codex',
  status: 'rehearsed',
  npm: { name: '@agentclientprotocol/codex-acp', version: '2.13.0' },
  command: ['codex-acp'],
  files: codexConfig(),
  credentials: [
    {
      kind: 'API_KEY',
      fallback: 'OPENAI_API_KEY',
      files: { '.codex/auth.json': '{ "OPENAI_API_KEY": "{value}" }' },
    },
    { kind: 'AUTH_JSON', files: { '.codex/auth.json': '{value}' } },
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
  },
};

const openCodeConfig = (more: object = {}): Record<string, string> => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({ autoupdate: false, share: 'disabled', ...more }),
});

const openCode: HarnessPreset = {
  id: 'opencode',
  title: 'OpenCode',
  status: 'rehearsed',
  // Its script puts the native binary in the place of a stub.
  npm: { name: 'opencode-ai', version: '1.19.5', installScripts: true },
  command: ['opencode', 'acp'],
  env: {
    ...openCodeConfig(),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
  },
  credentials: [
    { kind: 'API_KEY', fallback: 'ANTHROPIC_API_KEY', env: { ANTHROPIC_API_KEY: '{value}' } },
    { kind: 'AUTH_JSON', files: { '.local/share/opencode/auth.json': '{value}' } },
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

const geminiSettings = (selectedType: string): Record<string, string> => ({
  '.gemini/settings.json': JSON.stringify({
    security: { auth: { selectedType } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 2 },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
  }),
});

const gemini: HarnessPreset = {
  id: 'gemini',
  title: 'Gemini CLI',
  status: 'rehearsed',
  npm: { name: '@google/gemini-cli', version: '0.72.0' },
  command: ['gemini', '--acp'],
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
    env: { GOOGLE_GEMINI_BASE_URL: '{url}' },
    // Without a model it first asks another one which to take.
    args: ['--model', 'gemini-2.5-flash'],
    writeTool: { name: 'write_file', arguments: { file_path: '{file}', content: '{text}' } },
  },
};

/** Not on npm, so the machine has to bring it. */
function neverRun(
  id: string,
  title: string,
  command: [string, ...string[]],
  variable: string,
): HarnessPreset {
  return {
    id,
    title,
    command,
    credentials: [{ kind: 'API_KEY', fallback: variable, env: { [variable]: '{value}' } }],
  };
}

export const HARNESSES: readonly HarnessPreset[] = [
  claudeCode,
  codex,
  openCode,
  gemini,
  neverRun('cursor', 'Cursor', ['cursor-agent', 'acp'], 'CURSOR_API_KEY'),
  neverRun('grok', 'Grok Build', ['grok', 'agent', 'stdio'], 'XAI_API_KEY'),
  neverRun('antigravity', 'Antigravity', ['agy_acp_server.par', '--uid='], 'GEMINI_API_KEY'),
];
