import type { Site } from '../../drivers/sandbox/site.ts';
import { keepSandboxes, keptSandboxes } from '../../drivers/teardown/keep.ts';
import type { Terminal } from '../report/terminal.ts';

/** What `run --keep` leaves: one site, or two after a re-run. */
export class KeptSites {
  readonly #sites: Site[] = [];

  add(site: Site): Promise<void> {
    this.#sites.push(site);
    return keepSandboxes(site);
  }

  async print(terminal: Terminal): Promise<void> {
    for (const site of this.#sites) {
      const sandboxes = await keptSandboxes(site);
      terminal.line(
        ['bold', `\nKept ${site.root}`],
        sandboxes.length ? '. For a shell in a sandbox, run:' : '',
      );
      for (const { label, enter } of sandboxes) terminal.line(`  ${enter}`, ['dim', `   # ${label}`]);
      terminal.line(
        'Delete that folder when you are done. After a live or cluster lane it holds credentials.',
      );
    }
  }
}
