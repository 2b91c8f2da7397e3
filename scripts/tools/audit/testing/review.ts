import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { drawSample, type Drawing, type SampleFlags } from '../review/sample.ts';

export const ONE = 'packages/a/src/one.test.ts';

export const declare = (...titles: string[]) =>
  titles.map((title) => `test('${title}', () => { expect(run()).toBe(1); });`).join('\n');

export const draw = (root: string, flags: Partial<SampleFlags> = {}) =>
  drawSample(root, { seed: 1, perArea: 20, ...flags });

export const listTitles = ({ sample }: Pick<Drawing, 'sample'>) =>
  sample.areas.flatMap(({ tests }) => tests.map((one) => one.case ?? one.title));

/** Types answers into a test's blank form, as a reviewer would, and gives the form's path. */
export function fillIn({ folder, sample }: Pick<Drawing, 'folder' | 'sample'>, title: string, more = {}) {
  const drawn = sample.areas.flatMap(({ tests }) => tests).find((one) => one.title === title);
  const form = path.join(folder, drawn?.form ?? title);
  const answers: Record<string, string> = {
    observes: 'The result.',
    rejects: 'Another number.',
    isolation: 'It has no state.',
    verdict: 'sound',
    reviewer: 'Ada',
    labelledBy: 'person',
    ...more,
  };
  const type = (line: string, field: string) => `${line} ${answers[field] ?? ''}`;
  writeFileSync(form, readFileSync(form, 'utf8').replace(/^(\w+):$/gm, type));
  return form;
}
