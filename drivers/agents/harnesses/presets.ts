import type { HarnessPreset } from './harness-schema.ts';
import { antigravity } from './presets/antigravity.ts';
import { claudeCode } from './presets/claude-code.ts';
import { codex } from './presets/codex.ts';
import { cursor } from './presets/cursor.ts';
import { gemini } from './presets/gemini.ts';
import { grok } from './presets/grok.ts';
import { openCode } from './presets/opencode.ts';

/** A preset switches off updates and telemetry, and retries only briefly, so that a refusal is told in seconds. */
export const HARNESSES: readonly HarnessPreset[] = [
  claudeCode,
  codex,
  openCode,
  gemini,
  cursor,
  grok,
  antigravity,
];
