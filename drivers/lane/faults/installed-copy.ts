import { copyFileSync, linkSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { installedCommand, type Installation } from '../../install/installation.ts';
import { findInScope, nameOf } from '../../install/proof/installed.ts';
import { os } from '../../core/os/index.ts';
import type { LaneConfig, PlatformSettings } from '../../config/schema.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { UsageError } from '../../core/errors.ts';
import { writeJson } from '../../core/json.ts';
import { compiledFile } from '../../core/own-files.ts';
import { applyPatch } from './patch.ts';
import type { Fault, Wrap } from './schema.ts';

/** By hard links, since a prefix can have a gigabyte. Links that point into it are pointed into the copy. */
export function copyInstallation({ prefix, modules }: Installation, to: string): Installation {
  const visit = (dir: string): void => {
    mkdirSync(path.join(to, dir), { recursive: true });
    for (const entry of readdirSync(path.join(prefix, dir), { withFileTypes: true })) {
      const [from, copy] = [path.join(prefix, dir, entry.name), path.join(to, dir, entry.name)];
      if (entry.isDirectory()) visit(path.join(dir, entry.name));
      else if (entry.isSymbolicLink())
        symlinkSync(
          readlinkSync(from).replace(prefix, () => to),
          copy,
        );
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
  const copies = patches.length ? findInScope(copy.modules, config.scopes) : [];
  for (const patch of patches) {
    const targets = copies.filter((one) => nameOf(one) === patch.package);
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
