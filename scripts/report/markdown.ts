import { markdownTable } from 'markdown-table';
import { printable } from '../../drivers/core/text.ts';

/** Text that Markdown shows as it is: no markup, link, mention or emoji comes of it. */
export function asText(text: string): string {
  const entity = (sign: string): string => `&#${sign.charCodeAt(0)};`;
  return printable(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[&<>|\\`*_[\]~$@:]|^[-+=#]|(?<=^\d+)[.)](?= |$)|(?<=www)\./gi, entity);
}

/** In a fence that nothing inside can close. */
export function asBlock(text: string, language = 'text'): string {
  const shown = printable(text);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}

/** The first row is the heading. A table with no other is left out. */
export function asTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(asText));
  return rows.length > 1 ? markdownTable(cells, { alignDelimiters: false }) : '';
}

export function asList(items: readonly string[]): string {
  return items.map((item) => `- ${asText(item)}`).join('\n');
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n\n`;
}
