// Runs one of our agents in this process, and logs its frames: LOG SCRIPT ARGS...
// Behind a platform's harness CLI, nothing else of ours sees them.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { FRAME_CHANNEL, frameMoment, type Followed } from './moments.ts';

const [, log = ''] = process.argv.splice(1, 2);
subscribe(FRAME_CHANNEL, (followed) => {
  try {
    // At once, since the agent may be killed at any time.
    appendFileSync(log, `${JSON.stringify(frameMoment(followed as Followed))}\n`);
  } catch {
    // A log that cannot be written must not change what the agent does.
  }
});
await import(pathToFileURL(process.argv[1] ?? '').href);
