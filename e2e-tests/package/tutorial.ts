// Follows docs/tutorial.md as a reader does.
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ownFile } from '../../drivers/core/own-files.ts';
import { typeIn } from './projects.ts';

export interface TutorialStep {
  command: string;
  exitCode?: number;
  output: string;
  /** The lines that the page shows for this command. */
  shown: string[];
}

/** Types each line of an `sh` block, and saves the `ts` block as the config. A `text` block is the last command's output. */
export async function followTutorial(dir: string, tarball: string): Promise<TutorialStep[]> {
  await mkdir(dir);
  await copyFile(tarball, path.join(dir, path.basename(tarball)));
  const page = await readFile(ownFile('docs/tutorial.md'), 'utf8');
  const steps: TutorialStep[] = [];
  for (const [, kind, block = ''] of page.matchAll(/^```(\w+)\n([^]*?)^```/gm)) {
    const lines = block.split('\n').filter(Boolean);
    if (kind === 'ts') await writeFile(path.join(dir, 'platform.config.ts'), block);
    else if (kind === 'text') steps.at(-1)?.shown.push(...lines);
    else for (const command of lines) steps.push({ command, ...(await typeIn(dir, command)), shown: [] });
  }
  return steps;
}
