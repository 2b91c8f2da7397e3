import { existsSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import packlist from 'npm-packlist';
import { extract } from 'tar';
import { hashSizedFile, listTree, namesIn, sha256 } from '../../core/files.ts';
import { readBins, readManifest } from '../clean-manifest.ts';
import { hasPackScript, innerPath, listBins, listBundled, type Manifest } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { npmFailure } from '../npm/failure.ts';
import { isNpm12 } from '../npm/locate.ts';
import type { SourcePackage } from '../source/closure.ts';
import { toPublishedManifest } from '../source/published-manifest.ts';
import type { Workspace } from '../source/workspace.ts';

export interface PackageFile {
  path: string;
  size: number;
  executable: boolean;
  sha256: string;
  /** Given when the tarball gets other bytes than the file on disk has. */
  content?: Buffer;
}

/** What goes into a package's tarball. */
export interface Contents {
  source: SourcePackage;
  /** Where the files are read from. */
  dir: string;
  manifest: Manifest;
  /** Without the manifest. */
  files: PackageFile[];
  digest: string;
}

interface Listing {
  dir: string;
  manifest: Manifest;
  paths: string[];
}

async function unpack({ sandbox }: Job, file: string): Promise<Listing> {
  const dir = sandbox.scratchPath('unpacked');
  await mkdir(dir);
  // Like npm, take regular files only.
  await extract({
    file,
    cwd: dir,
    strip: 1,
    preserveOwner: false,
    filter: (_, entry) => 'type' in entry && entry.type.endsWith('File'),
  });
  const manifest = await readManifest(dir);
  return { dir, manifest, paths: (await listTree(dir)).map((entry) => entry.path) };
}

/** A pack script may call Yarn or pnpm through Corepack, which would not find them under the sandbox's HOME. */
function corepackSettings({ env } = process): Record<string, string> {
  const cache = env.XDG_CACHE_HOME ?? env.LOCALAPPDATA ?? path.join(homedir(), '.cache');
  return {
    COREPACK_HOME: env.COREPACK_HOME ?? path.join(cache, 'node', 'corepack'),
    // So that it adds nothing to the user's folder.
    COREPACK_ENABLE_NETWORK: '0',
  };
}

async function npmPack({ sandbox, npm, request }: Job, name: string, dir: string): Promise<string> {
  const destination = sandbox.scratchPath('npm-pack');
  await mkdir(destination);
  const scripts = `--ignore-scripts=${String(!request.install.packScripts)}`;
  const result = await sandbox.exec(
    [npm.executable, 'pack', `--pack-destination=${destination}`, '--loglevel=error', scripts],
    { cwd: dir, env: corepackSettings(), timeoutMs: request.timeoutMs },
  );
  // The name is read from the folder, because what scripts print is mixed into npm's output.
  const [tarball] = await namesIn(destination);
  if (result.code !== 0 || !tarball) throw npmFailure(`npm pack of ${name}`, result);
  return path.join(destination, tarball);
}

/** npm 12 reads `files` by other rules, and packs no shrinkwrap, so where it publishes, its own list counts. */
async function choosePacklist(
  { npm, sandbox }: Job,
  { manager = 'npm' }: Workspace,
): Promise<typeof packlist> {
  const own = path.join(npm.root, 'node_modules', 'npm-packlist');
  const isNewer = manager === 'npm' && existsSync(own) && (await isNpm12(npm, sandbox));
  return isNewer ? (createRequire(import.meta.url)(own) as typeof packlist) : packlist;
}

/** These are packed even if `files` omits them. Only pnpm and Yarn do so for a path that begins with "./". */
function readForcedFiles({ main, browser }: Manifest, { manager }: Workspace): object {
  const read = (file: unknown): unknown =>
    typeof file === 'string' && (manager === 'pnpm' || manager === 'yarn') ? innerPath(file) : file;
  return { main: read(main), browser: read(browser) };
}

async function listFiles(job: Job, source: SourcePackage): Promise<Listing> {
  if (source.kind === 'tarball') return unpack(job, source.file);
  const { dir, manifest, workspace } = source;
  const runsScripts = job.request.install.packScripts && hasPackScript(manifest);
  if (runsScripts || listBundled(manifest).length > 0) {
    const packed = await unpack(job, await npmPack(job, manifest.name, dir));
    return { ...packed, manifest: toPublishedManifest(packed.manifest, dir, workspace) };
  }
  // npm's own file list, without the start-up of one npm per package.
  const bin = await readBins(manifest, dir);
  const tree = {
    path: dir,
    package: { ...manifest, ...readForcedFiles(manifest, workspace), bin },
    isProjectRoot: true,
  };
  const workspaces = [...workspace.members.values()]
    .map((member) => member.dir)
    .filter((other) => other !== workspace.root);
  const paths = await (await choosePacklist(job, workspace))(tree, { prefix: workspace.root, workspaces });
  return { dir, manifest, paths: paths.map(innerPath) };
}

export async function readContents(job: Job, source: SourcePackage): Promise<Contents> {
  const { dir, manifest, paths } = await listFiles(job, source);
  const bins = Object.values(listBins(manifest));
  const files: PackageFile[] = [];
  for (const file of paths.filter((name) => name !== 'package.json').sort()) {
    const { size, mode } = statSync(path.join(dir, file));
    const executable = bins.includes(file) || (mode & 0o100) !== 0;
    files.push({ path: file, size, executable, sha256: await hashSizedFile(path.join(dir, file), size) });
  }
  // Windows keeps no file modes, so they are left out. So is the stamp, so that packing does not change the digest.
  const identity = [
    { ...manifest, platformE2e: undefined, gitHead: undefined },
    files.map((file) => [file.path, file.sha256]),
  ];
  return { source, dir, manifest, files, digest: `sha256:${sha256(JSON.stringify(identity))}` };
}
