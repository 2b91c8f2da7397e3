import type { StoredFailure } from '../../../drivers/lane/evidence-schema.ts';
import { factsOf, nameOf } from '../wording.ts';
import { h, type Content, type Html } from './html.ts';

const SIGNS: Record<string, string | undefined> = { passed: '✓', failed: '✗', blocked: '!' };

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
  failure: StoredFailure,
  { link, picture }: { link?: string; picture?: Content } = {},
): Html {
  const rows = factsOf(failure).map(([label, text]): [string, Content] => {
    if (label === 'test' && link) return [label, h`<a href="${link}">${text}</a>`];
    return [label, ['seen', 'command', 'at'].includes(label) ? h`<pre>${text}</pre>` : text];
  });
  return h`<div class="failure ${failure.kind}"><div>
    <p class="message">${nameOf(failure) && h`<code>${nameOf(failure)}</code> `}${failure.message}</p>
    ${facts([...rows, ['reproduce', failure.reproduce && h`<pre class="copy">${failure.reproduce}</pre>`]])}
  </div>${picture}</div>`;
}
