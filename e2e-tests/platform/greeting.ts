import type { Run } from '../../fixtures/index.ts';

/** What the file of the transcript "greets-in-a-file" must hold, as far as that can be known. */
export function expectedGreeting({ target }: Run): string | RegExp {
  const { harness, transcript } = target.config.agent;
  // A model chooses its own words, but it was asked to say hello to the world.
  if (harness) return /hello|w[oö]rld/i;
  return transcript ? /[^]/ : 'Hello, wörld! 👋\n';
}
