import { printable } from '../../../drivers/core/text.ts';

/** Markup that we wrote. Whatever else goes into a page is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(markupOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/**
 * A template whose values are redacted and escaped, for text and for quoted attributes.
 * Not named `html`, or Prettier would add white space to the markup.
 */
export function h(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(
    strings.map((text, index) => text.replace(/\n\s*/g, '\n') + markupOf(values[index])).join(''),
  );
}

/** A relative path as a URL that cannot be read as one with a scheme. */
export function hrefOf(file: string): string {
  return `./${file.split('/').map(encodeURIComponent).join('/')}`;
}
