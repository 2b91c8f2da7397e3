import type { HarnessPreset } from '../harness-schema.ts';

export const claudeCode: HarnessPreset = {
  id: 'claude-code',
  title: 'Claude Code',
  status: 'rehearsed',
  // The adapter brings its own Claude Code.
  npm: { name: '@agentclientprotocol/claude-agent-acp', version: '0.101.0' },
  command: ['claude-agent-acp'],
  native: {
    // Its script puts the native binary in the place of a stub.
    npm: { name: '@anthropic-ai/claude-code', version: '2.1.358', installScripts: true },
    command: ['claude', '-p', '{prompt}'],
    // Nobody is there to ask.
    files: { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Edit', 'Write'] } }) },
  },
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
    { kind: 'AUTH_JSON', rotatesIn: '.claude/.credentials.json' },
  ],
  rehearsal: {
    env: { ANTHROPIC_BASE_URL: '{url}' },
    writeTool: { name: 'Write', arguments: { file_path: '{file}', content: '{text}' } },
    shellTool: { name: 'Bash', arguments: { command: '{command}' } },
  },
};
