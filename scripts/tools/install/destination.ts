import { mkdir, realpath, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { errorMessage, UsageError } from '../../../drivers/core/errors.ts';
import { emptyFolder, namesIn } from '../../../drivers/core/files.ts';

export interface Destination {
  dir: string;
  /** Puts things back as they were found. */
  discard(): Promise<void>;
}

/** A folder that is empty or new, so that all in it is ours and none of the user's files is at risk. */
export async function claimDestination(flag: string, given: string): Promise<Destination> {
  const wanted = path.resolve(given);
  if ((await namesIn(wanted)).length > 0)
    throw new UsageError(`${flag}: ${wanted} is not empty.`, 'Give an empty or a new folder.');
  const firstMade = await mkdir(wanted, { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`${flag}: cannot make the folder ${wanted} (${errorMessage(error)}).`);
  });
  return {
    dir: await realpath(wanted),
    async discard() {
      await emptyFolder(wanted);
      // One by one, since another run may have put its own folder into a parent that this one made.
      for (let dir = wanted; firstMade && dir.startsWith(firstMade); dir = path.dirname(dir))
        await rmdir(dir).catch(() => undefined);
    },
  };
}
