import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import { execNpm, installArgs, openJob } from '../../install/npm/client.ts';
import { npmFailure } from '../../install/npm/failure.ts';
import { os } from '../../core/os/index.ts';
import type { InstallSettings } from '../../install/schema.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { hostPath } from '../../core/sandbox/env.ts';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { Blocked, toProblem } from '../../core/errors.ts';
import { makeIgnoredFolder, removeTree } from '../../core/files.ts';
import type { Harness, PinnedPackage, Program } from './harness-schema.ts';

export interface Provision {
  tempRoot: TempRoot;
  /** For its `registry` and `cache`. */
  install: InstallSettings;
  timeoutMs: number;
}

async function installInto(
  prefix: string,
  npm: PinnedPackage,
  { tempRoot, install, timeoutMs }: Provision,
): Promise<void> {
  const sandbox = await Sandbox.create(tempRoot, { prefix });
  const job = openJob(sandbox, {
    scopes: [],
    external: [],
    packages: [],
    install: { ...install, installScripts: npm.installScripts },
    timeoutMs,
  });
  const result = await execNpm(
    job,
    { origin: '' },
    installArgs(job, [`${npm.name}@${npm.version}`, ...(npm.also ?? [])]),
  );
  await removeTree(sandbox.root);
  if (result.code !== 0) throw npmFailure('npm install', result);
}

/** The command of the pinned harness. It is installed once, in the cache or else in the temp root; a copy on PATH is not used. */
export async function provideHarness(
  { id, title }: Harness,
  { npm, command: [bin, ...args] }: Program,
  provision: Provision,
): Promise<Argv> {
  if (!npm) {
    const found = which.sync(bin, { path: hostPath(process.env).join(path.delimiter), nothrow: true });
    if (found) return [path.resolve(found), ...args];
    throw new Blocked(
      `${title} is not installed: there is no ${bin} on PATH.`,
      'Install it as its vendor describes.',
    );
  }
  const folder = path.join(provision.install.cache ?? provision.tempRoot.root, 'harnesses-v1');
  const prefix = path.join(folder, [id, npm.version, process.platform, process.arch].join('-'));
  const fileIn = (dir: string): string => path.join(os.prefixLayout(dir).bin, os.binFileName(bin));
  if (existsSync(fileIn(prefix))) return [fileIn(prefix), ...args];

  // It appears by one rename, so runs can share the folder.
  const draft = path.join(folder, `draft-${randomBytes(8).toString('hex')}`);
  try {
    await makeIgnoredFolder(folder);
    await mkdir(draft);
    await installInto(draft, npm, provision);
    if (!existsSync(fileIn(draft))) throw new Error(`It has no bin "${bin}".`);
    if (!existsSync(fileIn(prefix))) await removeTree(prefix).then(() => rename(draft, prefix));
  } catch (error) {
    const { message, fix = 'Check that your npm registry serves it.', seen, class: cause } = toProblem(error);
    if (!existsSync(fileIn(prefix)))
      throw new Blocked(
        `${title} is missing, and ${npm.name}@${npm.version} could not be installed. ${message}`,
        fix,
        { seen, class: cause },
      );
  } finally {
    await removeTree(draft).catch(() => undefined);
  }
  return [fileIn(prefix), ...args];
}
