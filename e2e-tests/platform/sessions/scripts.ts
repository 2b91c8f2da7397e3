// What the mock agent does in the turns of these suites.
import type { Step } from '../../../drivers/agents/mock/transcript-schema.ts';

export const say = (...chunks: string[]): Step[] => chunks.map((text) => ({ type: 'say', text }));

export const GATE: Step = { type: 'gate', name: 'mid-turn' };

export const halfWay = (before: string, after: string): Step[] => [...say(before), GATE, ...say(after)];
