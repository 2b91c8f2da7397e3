/**
 * A flow gets the answers so far, in the order of its questions. It asks for more, or gives its result.
 * @typedef {import('./log.js').Answer} Answer
 * @typedef {{ ask: { who: 'bot' | 'person', text: string }[] } | { result: unknown }} Step
 * @typedef {(inputs: import('./log.js').Inputs, answers: Answer[]) => Step} Flow
 */

/** @type {(...texts: string[]) => Step} */
const askBots = (...texts) => ({ ask: texts.map((text) => ({ who: 'bot', text })) });

/** @type {Step} */
const review = { ask: [{ who: 'person', text: 'Ship it?' }] };

/** @type {Record<string, Flow | undefined>} */
export const flows = {
  echo: (inputs) => ({ result: { echo: inputs } }),

  'one-task': ({ name = 'world', file }, [greeting]) =>
    greeting
      ? { result: { greeting: greeting.text } }
      : askBots(`Say hello to ${name}.${file ? ` Also write that to the file ${file}.` : ''}`),

  approval(_inputs, [draft, verdict]) {
    if (!draft) return askBots('Draft a greeting.');
    return verdict ? { result: { greeting: draft.text, approved: verdict.approved } } : review;
  },

  'fan-out'({ topics = [] }, answers) {
    if (answers.length < topics.length)
      return askBots(...topics.map((topic) => `Name a fact about ${topic}.`));
    const [notes, verdict] = [answers.slice(0, topics.length), answers[topics.length]];
    return verdict
      ? { result: { notes: notes.map(({ text }) => text), approved: verdict.approved } }
      : review;
  },
};
