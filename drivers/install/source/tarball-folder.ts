import path from 'node:path';
import { list } from 'tar';
import { errorMessage, UsageError } from '../../core/errors.ts';
import { namesIn } from '../../core/files.ts';
import { decodeText, parseJson } from '../../core/json.ts';
import { toManifest, writtenSchema } from '../clean-manifest.ts';
import type { Manifest } from '../manifest.ts';

export interface Tarball {
  file: string;
  manifest: Manifest;
}

async function readTarballManifest(file: string): Promise<Manifest> {
  const chunks: Buffer[] = [];
  try {
    await list({
      file,
      strict: true,
      onReadEntry(entry) {
        if (/^(\.\/)?[^/]+\/package\.json$/.test(entry.path)) entry.on('data', (chunk) => chunks.push(chunk));
      },
    });
  } catch (error) {
    throw new UsageError(
      `${file} is not a readable tarball (${errorMessage(error)}).`,
      'Pack or copy it again.',
    );
  }
  if (chunks.length === 0) throw new UsageError(`${file} holds no package.json.`, 'Make it with npm pack.');
  const parsed = parseJson(decodeText(Buffer.concat(chunks)), writtenSchema);
  if (!parsed.ok) throw new UsageError(`${file}: package.json: ${parsed.why}.`);
  return toManifest(parsed.value, `${file}: package.json`);
}

export async function readTarballFolder(folder: string): Promise<Map<string, Tarball>> {
  // macOS leaves a "._" twin beside each file that it copies to another file system.
  const names = (await namesIn(folder)).filter(
    (name) => /\.(tgz|tar\.gz)$/i.test(name) && !name.startsWith('._'),
  );
  if (names.length === 0) {
    throw new UsageError(
      `tarballs: there is no .tgz file in ${folder}.`,
      'Give a folder of packed packages.',
    );
  }
  const tarballs = new Map<string, Tarball>();
  for (const name of names) {
    const file = path.join(folder, name);
    const manifest = await readTarballManifest(file);
    const twin = tarballs.get(manifest.name);
    if (twin)
      throw new UsageError(`${twin.file} and ${file} both hold ${manifest.name}.`, 'Remove the stale one.');
    tarballs.set(manifest.name, { file, manifest });
  }
  return tarballs;
}
