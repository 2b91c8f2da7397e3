import { createReadStream, statSync } from 'node:fs';
import { mkdir, open, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fill } from '../../core/text.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { CheckFailure } from '../../core/errors.ts';
import { hashFile } from '../../core/files.ts';
import type { Job } from '../npm/client.ts';
import { decodeUrl } from '../npm/debug-log.ts';
import { serve, type LoopbackServer } from '../registry/loopback-server.ts';

/** A download site for an installer, as a folder. */
export interface Release {
  dir: string;
  /** From `dir`, with forward slashes. */
  archive: string;
}

function isFile(file: string): boolean {
  return !file.includes('\0') && (statSync(file, { throwIfNoEntry: false })?.isFile() ?? false);
}

/** With the platform's own command, or else as an archive of the tarballs with a `.sha256` beside it. */
export async function buildRelease({ sandbox, request }: Job, tarballs: readonly string[]): Promise<Release> {
  const { build, channel, ...installer } = request.install.installer;
  const release = { dir: sandbox.scratchPath('release'), archive: fill(installer.archive, { channel }) };
  const file = path.join(release.dir, release.archive);
  const folder = path.dirname(tarballs[0] ?? '');
  await mkdir(path.dirname(file), { recursive: true });
  if (!build) {
    const { create } = await import('tar');
    const names = tarballs.map((one) => path.basename(one));
    await create({ file, cwd: folder, gzip: { level: 1 }, portable: true }, names);
    await writeFile(`${file}.sha256`, `${await hashFile(file)}  ${path.basename(file)}\n`);
    return release;
  }
  const [program, ...args] = build;
  const result = await sandbox.exec(
    [program, ...args.map((arg) => fill(arg, { channel, tarballs: folder, out: release.dir }))],
    { cwd: request.workspace ?? path.dirname(installer.posix), timeoutMs: request.timeoutMs },
  );
  if (result.code !== 0) throw commandFailure('The command that builds the release failed.', result);
  if (!isFile(file))
    throw new CheckFailure(`The command that builds the release wrote no ${release.archive}.`);
  return release;
}

export function serveRelease(sandbox: Sandbox, { dir }: Release): Promise<LoopbackServer> {
  return serve(sandbox, ({ url = '/' }, response) => {
    const file = path.join(dir, decodeUrl(url.replace(/\?.*/, '')));
    if (!file.startsWith(dir + path.sep) || !isFile(file)) return void response.writeHead(404).end();
    createReadStream(file).pipe(response.writeHead(200, { 'content-length': statSync(file).size }));
  });
}

/**
 * Changes one byte of a time stamp in the gzip or zip header. The archive still unpacks,
 * so only an installer that compares the checksum refuses it.
 */
export async function corrupt({ dir, archive }: Release): Promise<void> {
  await using handle = await open(path.join(dir, archive), 'r+');
  const { buffer } = await handle.read(Buffer.alloc(16), 0, 16, 0);
  const at = buffer.toString('latin1', 0, 2) === 'PK' ? 10 : 4;
  await handle.write(Buffer.from([buffer.readUInt8(at) ^ 1]), 0, 1, at);
}
