import type { HarnessPreset } from './harness-schema.ts';
import { amp } from './presets/amp.ts';
import { antigravity } from './presets/antigravity.ts';
import { claudeCode } from './presets/claude-code.ts';
import { codex } from './presets/codex.ts';
import { copilot } from './presets/copilot.ts';
import { cursor } from './presets/cursor.ts';
import { droid } from './presets/droid.ts';
import { gemini } from './presets/gemini.ts';
import { genty } from './presets/genty.ts';
import { grok } from './presets/grok.ts';
import { hermes } from './presets/hermes.ts';
import { omp } from './presets/omp.ts';
import { openClaw } from './presets/openclaw.ts';
import { openCode } from './presets/opencode.ts';
import { pi } from './presets/pi.ts';

/** A preset switches off updates and telemetry, and retries only briefly, so that a refusal is told in seconds. */
export const HARNESSES: readonly HarnessPreset[] = [
  claudeCode,
  codex,
  openCode,
  gemini,
  cursor,
  grok,
  antigravity,
  copilot,
  pi,
  omp,
  openClaw,
  hermes,
  droid,
  amp,
  genty,
];
