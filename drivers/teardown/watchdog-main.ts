// Outlives its owner: the pipe on stdin closes however the owner ends, SIGKILL included.
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';

// Whatever ends the owner often signals all its descendants too.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

const root = process.argv[2] ?? '';
await text(process.stdin).catch(() => '');
if (existsSync(root)) {
  // Loaded late, since an orderly end needs none of it.
  const [{ clearTempRoot }, { tempRootAt }] = await Promise.all([
    import('./clear-root.ts'),
    import('../core/sandbox/temp-root.ts'),
  ]);
  await clearTempRoot(tempRootAt(root));
}
