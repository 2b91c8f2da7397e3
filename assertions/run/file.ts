import path from 'node:path';
import { CheckFailure } from '../../drivers/core/errors.ts';
import { namesIn } from '../../drivers/core/files.ts';
import { readTextIfPresent } from '../../drivers/core/json.ts';
import { excerpt, list } from '../../drivers/core/text.ts';

/** A BOM and the kind of line ending are the system's, and are not compared. */
export async function requireFile(project: string, file: string, content?: string | RegExp): Promise<string> {
  const text = (await readTextIfPresent(path.join(project, file)))?.replaceAll('\r\n', '\n');
  if (text === undefined || (text === '' && content === undefined))
    throw new CheckFailure(`The agent's ${file} is ${text === undefined ? 'not in the project' : 'empty'}.`, {
      seen: `the project has ${list(await namesIn(project))}`,
    });
  if (content === undefined) return `${file} is in the project`;
  if (typeof content === 'string' ? text === content.replaceAll('\r\n', '\n') : text.search(content) >= 0)
    return `${file} has the expected content`;
  const show = (value: string): string => excerpt(JSON.stringify(value), 400, false);
  throw new CheckFailure(`The agent's ${file} has other content than expected.`, {
    expected: typeof content === 'string' ? show(content) : `a match of ${String(content)}`,
    seen: show(text),
  });
}
