// Writes docs/reference.md from the code when it runs with --update, and otherwise holds the page to the code.
import { expect, test } from 'vitest';
import { ownFile } from '../drivers/core/own-files.ts';
import {
  listApi,
  listChecks,
  listCommands,
  listConfigFields,
  listFixtures,
  listMatchers,
  type Section,
} from './testing/reference/sections.ts';
import type { Item } from './testing/reference/symbols.ts';

const PARTS: { title: string; lead: string; items?: Item[]; sections?: Section[] }[] = [
  {
    title: 'Commands',
    lead: 'Start each with `npx --no-install`. They share [their exit codes](reports.md#verdicts), and each has `--help`.',
    sections: await listCommands(),
  },
  {
    title: 'Config',
    lead: 'These are the fields of `platform.config.ts`. [Adopting it](adopt.md#the-config) explains how they combine with a preset, which changes some defaults.',
    items: listConfigFields(),
  },
  {
    title: 'Fixtures',
    lead: "A test gets these beside Playwright's own. [Types and functions](#types-and-functions) lists their members.",
    items: listFixtures(),
  },
  {
    title: 'Matchers',
    lead: 'Unless its entry says otherwise, a matcher tries again until `timeouts.uiMs` or its own `timeout`, and works under `.not`.',
    items: listMatchers(),
  },
  {
    title: 'Types and functions',
    lead: 'Each type follows the import that it comes from.',
    sections: listApi(),
  },
  {
    title: 'Checks',
    lead: 'A failure starts with the id of its check. Each entry says what the check expects, and shows a call that runs it. Checks without a call run as part of another call, or the lane runs them by itself.',
    sections: listChecks(),
  },
];

/** Outside code, Markdown would take these for markup. */
const escapeText = (text: string) =>
  text.replace(/(`[^`]*`)|[<*]/g, (sign, code?: string) => code ?? `\\${sign}`);

const renderItems = (items: Item[] = []) =>
  items
    .map(
      ({ name, text, example }) =>
        `- \`${name}\`: ${escapeText(text)}${example ? `\n  Example: \`${example}\`` : ''}`,
    )
    .join('\n');

const renderSection = ({ title, subject, usage, items }: Section) => [
  `### ${title}`,
  subject && escapeText(subject.text),
  subject?.example && `Example: \`${subject.example}\``,
  usage && `\`\`\`text\n${usage}\n\`\`\``,
  renderItems(items),
];

test('docs/reference.md says what the code says', async () => {
  const blocks = [
    '# Reference',
    '<!-- Do not edit: "npm run docs" writes this page from the code and its comments. -->',
    PARTS.map(({ title }) => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`).join(' · '),
    'This page is generated from the code. [The glossary](glossary.md) explains its words.',
    ...PARTS.flatMap(({ title, lead, items, sections = [] }) => [
      `## ${title}`,
      lead,
      renderItems(items),
      ...sections.flatMap(renderSection),
    ]),
  ];
  await expect(
    `${blocks.filter(Boolean).join('\n\n')}\n`,
    'docs/reference.md is out of date. Run "npm run docs" to write it again',
  ).toMatchFileSnapshot(ownFile('docs/reference.md'));
});

test('every public name has a sentence', () => {
  const bare = PARTS.flatMap(({ items = [], sections = [] }) => [
    ...items,
    ...sections.flatMap(({ subject, items: own }) => (subject ? [subject, ...own] : own)),
  ]).filter(({ text }) => !text);
  expect(
    bare.map(({ where, name }) => `${where} ${name}`),
    'Give each a /** doc comment */, and then run "npm run docs"',
  ).toEqual([]);
});
