// Copies of a platform, and the faults that are put into them.
import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { copyFile, mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { STAMP_FIELD } from '../../install/manifest.ts';
import type { StampedPackage } from '../../install/pack/stamped.ts';
import { installedCommand, type Installation } from '../../install/installation.ts';
import { findInScope } from '../../install/proof/installed.ts';
import { os } from '../../core/os/index.ts';
import type { LaneConfig, PlatformSettings } from '../../config/schema.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { UsageError } from '../../core/errors.ts';
import { parseJson, readTextIfPresent, writeJson } from '../../core/json.ts';
import { compiledFile } from '../../core/own-files.ts';
import { excerpt } from '../../core/text.ts';
import type { Fault, Patch, Wrap } from './schema.ts';

function patched(
  { package: name, file, find, replace = '', content, merge }: Patch,
  text?: string,
): string | undefined {
  const refuse = (why: string): UsageError =>
    new UsageError(`The patch of ${name ? `${name}/` : ''}${file} does not apply: ${why}.`);
  if (content !== undefined) return content;
  if (text === undefined) throw refuse('there is no such file');
  if (merge) {
    const json = parseJson(text, z.looseObject({}));
    if (!json.ok) throw refuse(`the file is ${json.why}`);
    return JSON.stringify({ ...json.value, ...merge }, null, 2);
  }
  if (find === undefined) return undefined;
  // A checkout on Windows has other line ends than the patch.
  const parts = text.replaceAll('\r\n', '\n').split(find.replaceAll('\r\n', '\n'));
  if (parts.length !== 2) throw refuse(`${excerpt(find, 60)} occurs ${parts.length - 1} times, not once`);
  return parts.join(replace);
}

/** Replaces the file rather than writing into it, since a copy may share it with its original. */
export async function applyPatch(dir: string, patch: Patch): Promise<void> {
  const file = path.join(dir, patch.file);
  const text = patched(patch, await readTextIfPresent(file));
  const mode = (await stat(file).catch(() => undefined))?.mode;
  await rm(file, { force: true });
  if (text === undefined) return;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, text, { mode });
}

/** Makes a workspace of the packages as they are packed, patches it, and returns the platform that installs it. */
export async function patchedSource(
  config: LaneConfig,
  packages: readonly StampedPackage[],
  { patches, mode }: Pick<Fault, 'patches' | 'mode'>,
  root: string,
): Promise<LaneConfig> {
  const packageDir = (name: string): string => path.join(root, 'packages', name);
  for (const { name, dir, entries, manifest } of packages) {
    for (const entry of entries) {
      const to = path.join(packageDir(name), entry.path);
      await mkdir(path.dirname(to), { recursive: true });
      await (entry.content ? writeFile(to, entry.content) : copyFile(path.join(dir, entry.path), to));
    }
    await writeJson(path.join(packageDir(name), 'package.json'), {
      ...manifest,
      [STAMP_FIELD]: undefined,
      gitHead: undefined,
    });
  }
  await writeJson(path.join(root, 'package.json'), { private: true, workspaces: ['packages/*/*'] });
  const installer = { ...config.install.installer };
  for (const kind of ['posix', 'windows'] as const) {
    const copy = path.join(root, path.basename(installer[kind]));
    if (existsSync(installer[kind])) await copyFile(installer[kind], copy);
    installer[kind] = copy;
  }
  for (const patch of patches) {
    if (patch.package && !existsSync(packageDir(patch.package)))
      throw new UsageError(`The patch names ${patch.package}, which is not packed.`);
    await applyPatch(patch.package ? packageDir(patch.package) : root, patch);
  }
  // The pack scripts have run already, and the copy is no checkout of any commit.
  const install = {
    ...config.install,
    mode: mode ?? config.install.mode,
    installer,
    packScripts: false,
    cache: undefined,
    commit: undefined,
  };
  return { ...config, workspace: root, tarballs: undefined, install };
}

/** Copies by hard links, since a prefix can hold a gigabyte. A symlink into the prefix is redirected to the copy. */
export function copyInstallation({ prefix, modules }: Installation, to: string): Installation {
  const visit = (dir: string): void => {
    mkdirSync(path.join(to, dir), { recursive: true });
    for (const entry of readdirSync(path.join(prefix, dir), { withFileTypes: true })) {
      const [from, copy] = [path.join(prefix, dir, entry.name), path.join(to, dir, entry.name)];
      if (entry.isDirectory()) visit(path.join(dir, entry.name));
      else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from).split(prefix).join(to), copy);
      else linkOrCopy(from, copy);
    }
  };
  visit('');
  return { prefix: to, modules: path.join(to, path.relative(prefix, modules)) };
}

function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, to);
  }
}

async function wrapBin(sandbox: Sandbox, copy: Installation, name: string, wrap: Wrap): Promise<void> {
  const [file] = await installedCommand(copy, [name]);
  // In the same folder, from which a link or a .cmd shim finds its program.
  const real = path.join(path.dirname(file), os.binFileName(`${name}.real`));
  const spec = sandbox.scratchPath('wrap.json');
  await writeJson(spec, wrap);
  await rename(file, real);
  await writeFile(
    file,
    os.shim([process.execPath, compiledFile('drivers/lane/faults/wrap-main.js'), spec, real]),
    { mode: 0o755 },
  );
}

/** Breaks a copy of an installation. Returns the settings that the fault needs on top of the config. */
export async function inject(
  sandbox: Sandbox,
  copy: Installation,
  config: LaneConfig,
  { patches, wrap, observer }: Fault,
): Promise<PlatformSettings> {
  const copies = patches.length ? findInScope(copy.modules, config) : [];
  for (const patch of patches) {
    const targets = copies.filter((one) => one.name === patch.package);
    if (targets.length === 0)
      throw new UsageError(`The patch names ${patch.package ?? ''}, which is not installed.`);
    for (const { dir } of targets) await applyPatch(dir, patch);
  }
  const bins = {
    orchestrator: config.orchestrator?.bin ?? '',
    harness: config.dispatch.harness?.command[0] ?? '',
  };
  if (wrap) await wrapBin(sandbox, copy, bins[wrap.bin], wrap);
  if (!observer) return {};
  const preload = pathToFileURL(compiledFile('drivers/lane/faults/intercept-main.js'));
  preload.searchParams.set('intercept', JSON.stringify(observer));
  const own = config.observer?.env.NODE_OPTIONS ?? config.env.NODE_OPTIONS ?? '';
  return { observer: { env: { NODE_OPTIONS: `${own} --import=${preload.href}` } } };
}
