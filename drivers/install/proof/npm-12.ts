// What a user of npm 12 would get in another way than this install did.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { list } from '../../core/text.ts';
import { hasScript, isLocation, listBundled, listDependencies } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { isNpm12 } from '../npm/locate.ts';
import { withDescendants, type InstalledCopy } from './installed.ts';

const has = ({ dir }: InstalledCopy, file: string): boolean => existsSync(path.join(dir, file));

/** Warnings. Scripts of third parties are named only under npm 12 itself, since nearly every install has some. */
export async function warnOfNpm12(
  { npm, sandbox, request }: Job,
  own: readonly InstalledCopy[],
): Promise<string[]> {
  const { installScripts, mode } = request.install;
  const candidates = (await isNpm12(npm, sandbox)) ? withDescendants(own) : own;
  const scripted = candidates.filter(
    (copy) =>
      installScripts &&
      (hasScript(copy.manifest, 'preinstall', 'install', 'postinstall') || has(copy, 'binding.gyp')),
  );
  const names = list([...new Set(scripted.map(({ name }) => name))]);
  const here =
    mode === 'installer'
      ? 'The installer has to allow them.'
      : 'This install ran them. To test what a plain install gives, set install.installScripts to false.';
  const fetched = own.flatMap(({ name, manifest }) =>
    listDependencies(manifest)
      .filter(
        ({ folder, range }) =>
          isLocation(range) && !/^(file:|[./])/.test(range) && !listBundled(manifest).includes(folder),
      )
      .map(({ folder }) => `npm 12 refuses to install ${name}, which takes ${folder} from git or a URL.`),
  );
  const locked = own
    .filter((copy) => has(copy, 'npm-shrinkwrap.json'))
    .map(({ name }) => `npm 12 ignores the shrinkwrap of ${name}, so its users may get other versions.`);
  const skipped = names
    ? [`npm 12 skips the install scripts of ${names} unless the user allows them. ${here}`]
    : [];
  return [...new Set([...skipped, ...fetched, ...locked])];
}
