// A step of the build. Stage 1 alone took longer to load its 400 files than to install from the cache, so they are joined.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { compiledFile } from '../../../drivers/core/own-files.ts';

/** Each of these has about a hundred files. */
const JOINED = ['execa', 'zod'];
/** The rest of the command line uses these too, and they hold classes, state or their own location. */
const SHARED = /\/(core\/(errors|own-files|redact)|acp\/schema|report\/terminal)\.js$/;

const input = compiledFile('scripts/tools/install/stage-one.js');
const dir = path.dirname(input);
const { output } = await build({
  input,
  platform: 'node',
  external: (id, importer = '') =>
    !path.relative(compiledFile(''), importer).startsWith('..') &&
    (id.startsWith('.')
      ? SHARED.test(path.join(importer, '..', id).replaceAll('\\', '/'))
      : !path.isAbsolute(id) && !JOINED.includes(id)),
  preserveEntrySignatures: 'allow-extension',
  output: { dir, chunkFileNames: 'stage-one.[name].js', comments: false },
});
// It describes the file that was replaced.
rmSync(`${input}.map`, { force: true });

const packages = output
  .flatMap((chunk) => (chunk.type === 'chunk' ? chunk.moduleIds : []))
  .flatMap((id) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id.replaceAll('\\', '/'))?.[0] ?? []);
const notices = [...new Set(packages)].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name)) ?? 'LICENSE';
  return `${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(path.join(folder, file), 'utf8')}`;
});
writeFileSync(path.join(dir, 'stage-one.LICENSES.txt'), notices.join('\n\n'));
