// Markup that is safe by construction, and the small parts that the page is made of.
import type { KnownFailure, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { printable } from '../../drivers/core/text.ts';
import { listFacts, nameFailure } from './wording.ts';

/** Markup that we wrote. Whatever else goes into a page is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(toMarkup).join('');
  return printable(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/**
 * A template whose values are redacted and escaped, for text and for quoted attributes.
 * Not named `html`, or Prettier would add white space to the markup.
 */
export function h(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(
    strings.map((text, index) => text.replace(/\n\s*/g, '\n') + toMarkup(values[index])).join(''),
  );
}

/** A relative path as a URL that cannot be read as one with a scheme. */
export function toHref(file: string): string {
  return `./${file.split('/').map(encodeURIComponent).join('/')}`;
}

const SIGNS: Record<string, string | undefined> = { passed: '✓', failed: '✗', blocked: '!', known: '~' };

/** A sign and a word, so that colour is never the only cue. */
export function badge(status: string, word = status.replace('-', ' ')): Html {
  return h`<span class="badge ${status}"><span aria-hidden="true">${SIGNS[status] ?? '–'}</span> ${word}</span>`;
}

export function facts(rows: readonly (readonly [string, Content])[]): Html {
  const shown = rows.filter(([, value]) => value);
  return h`${shown.length > 0 && h`<dl>${shown.map(([label, value]) => h`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`}`;
}

export const code = (text?: string | null): Content => text && h`<code>${text}</code>`;

export function table(heading: readonly string[], rows: readonly (readonly Content[])[]): Html {
  return h`<table>
    <thead><tr>${heading.map((name) => h`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => h`<tr>${row.map((cell) => h`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>`;
}

export function section(id: string, title: string, body: Content): Html {
  return h`<section aria-labelledby="${id}"><h2 id="${id}">${title}</h2>${body}</section>`;
}

/** `link` leads to its test, and `picture` is what the UI showed. */
export function failureCard(
  failure: StoredFailure & Partial<KnownFailure>,
  { link, picture }: { link?: string; picture?: Content } = {},
): Html {
  const rows = Object.entries(listFacts(failure)).map(([label, text]): [string, Content] => {
    if (label === 'test' && link) return [label, h`<a href="${link}">${text}</a>`];
    return [label, ['seen', 'command', 'at'].includes(label) ? h`<pre>${text}</pre>` : text];
  });
  return h`<div class="failure ${failure.defect ? 'known' : failure.kind}"><div>
    <p class="message">${failure.defect && h`${badge('known')} `}${nameFailure(failure) && h`<code>${nameFailure(failure)}</code> `}${failure.message}</p>
    ${facts([...rows, ['reproduce', failure.reproduce && h`<pre class="copy">${failure.reproduce}</pre>`]])}
  </div>${picture}</div>`;
}
