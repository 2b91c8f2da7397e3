// Steps in a prompt, worded so that both a real model and the scripted one can follow them.
import escapeStringRegexp from 'escape-string-regexp';

export type ScriptStep = { run: string } | { say: string };

const INTRO =
  'Do these steps in order, and nothing else. A word in double square brackets stands for the value of that field in the JSON that the commands have printed, the latest first.';
const RUN = 'Run in the shell:';
const SAY = 'End your turn, and take no further step until you are told to go on. Your last words are:';

/** One line, since some launchers type it into a terminal. */
export function writeScript(steps: readonly ScriptStep[]): string {
  const worded = steps.map((step) => ('run' in step ? `${RUN} «${step.run}»` : `${SAY} «${step.say}»`));
  return [INTRO, ...worded.map((text, index) => `Step ${index + 1}. ${text}`)].join(' ');
}

export function readScript(prompt: string): ScriptStep[] {
  const step = new RegExp(`Step \\d+\\. (${[RUN, SAY].map(escapeStringRegexp).join('|')}) «([^»]*)»`, 'g');
  return [...prompt.matchAll(step)].map(([, verb, text = '']) =>
    verb === RUN ? { run: text } : { say: text },
  );
}

/** Fills in each `[[field]]` from what the commands have printed. */
export function fillFields(text: string, printed: string): string {
  return text.replace(/\[\[(\w+)\]\]/g, (whole, field: string) => {
    const values = printed.matchAll(new RegExp(`"${field}\\\\?": ?\\\\?"([\\w-]+)`, 'g'));
    return [...values].at(-1)?.[1] ?? whole;
  });
}
