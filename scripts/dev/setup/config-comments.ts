// TypeScript drops the comments of a zod schema's fields from its declaration, which is what a user's editor reads.

/** The entries of the reference's section on the config, by the path of their field. */
function readFields(reference: string): Map<string, string> {
  const [, section = ''] = /^## Config\r?$([^]*?)^## /m.exec(reference) ?? [];
  const entries = section.matchAll(/^- `([\w.]+)`: (.*)(?:\r?\n {2}Example: `(.*)`)?/gm);
  return new Map(
    [...entries].map(([, field = '', text = '', example]) => [
      field,
      (example ? `${text} @example ${example}` : text).replaceAll('*/', '*\\/'),
    ]),
  );
}

/** Puts the reference's sentence above each field of the declared `settings`. */
export function restoreComments(declarations: string, reference: string): string {
  const fields = readFields(reference);
  const parents: string[] = [];
  const comment = (line: string, indent: string, name: string): string => {
    parents.splice(indent.length / 4 - 1, Infinity, name);
    const text = fields.get(parents.join('.'));
    return text ? `${indent}/** ${text} */\n${line}` : line;
  };
  return declarations.replace(/^declare const settings:[^]*?^\}/m, (settings) =>
    settings.replace(/^( +)(\w+): /gm, comment),
  );
}
