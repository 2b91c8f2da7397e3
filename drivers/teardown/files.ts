import path from 'node:path';
import { literalGlob } from '../core/text.ts';

/** The layout as globs: the runs folder, whatever is inside a run, and what the config adds. */
export function declaredFiles({ runsDir, allow }: { runsDir?: string; allow: string[] }): string[] {
  if (runsDir === undefined) return allow;
  const runs = literalGlob(path.posix.join('project', runsDir.replaceAll('\\', '/'), '.').replace(/\/$/, ''));
  return [runs, `${runs}/*/*`, `${runs}/*/*/**`, ...allow];
}
