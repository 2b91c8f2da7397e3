import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { keepSandboxes, keptSandboxes } from '../../drivers/teardown/keep.ts';
import type { Terminal } from '../report/terminal.ts';

/** What `run --keep` leaves: one temp root, or two after a re-run. */
export class KeptTempRoots {
  readonly #tempRoots: TempRoot[] = [];

  add(tempRoot: TempRoot): Promise<void> {
    this.#tempRoots.push(tempRoot);
    return keepSandboxes(tempRoot);
  }

  async print(terminal: Terminal): Promise<void> {
    for (const tempRoot of this.#tempRoots) {
      const sandboxes = await keptSandboxes(tempRoot);
      terminal.line(
        ['bold', `\nKept ${tempRoot.root}`],
        sandboxes.length ? '. For a shell in a sandbox, run:' : '',
      );
      for (const { label, enter } of sandboxes) terminal.line(`  ${enter}`, ['dim', `   # ${label}`]);
      terminal.line(
        'Delete that folder when you are done. After a live or cluster lane it holds credentials.',
      );
    }
  }
}
