import { cp, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { computeChecksum, eventText, type Fields } from './event.ts';
import { readJournal } from './read.ts';

/** Copies a run that was just created, beside it and under another id. Its cache is left out, as it may be. */
export async function duplicateRun(dir: string, id: string): Promise<void> {
  const copy = path.join(path.dirname(dir), id);
  await cp(dir, copy, { recursive: true, filter: (file) => file !== path.join(dir, 'state') });
  for (const file of ['run.json', ...(await readJournal(dir)).events.map((event) => event.file)]) {
    const text = await readFile(path.join(dir, file), 'utf8');
    const fields = JSON.parse(text.replaceAll(path.basename(dir), id)) as Fields;
    if ('checksum' in fields) fields.checksum = computeChecksum(fields);
    await writeFile(path.join(copy, file), eventText(fields));
  }
}
