// A Windows machine in a folder: Wine, a Windows Node, and a copy of this checkout.
import { closeSync, existsSync, openSync } from 'node:fs';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import which from 'which';
import { Blocked } from '../../../drivers/core/errors.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { addStandIns, COMPILER } from './stand-ins.ts';

const PACKAGES = ['wine', 'wine64', 'gcc-mingw-w64-x86-64-win32'];
const CHECKOUT = 'my checkout';
const COPIED = ['assertions', 'dist', 'drivers', 'e2e-tests', 'fixtures', 'node_modules', 'scripts'];

async function provideWine(): Promise<void> {
  if (['wine', COMPILER].every((program) => which.sync(program, { nothrow: true }))) return;
  const install = ['install', '--yes', '--no-install-recommends', ...PACKAGES];
  if (process.getuid?.() !== 0 || !which.sync('apt-get', { nothrow: true }))
    throw new Blocked('Wine or MinGW is not installed.', `Run: sudo apt-get ${install.join(' ')}`);
  for (const args of [['update'], install])
    await execa('apt-get', args, { env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore' });
}

async function provideNode(major: string): Promise<string> {
  const dir = ownFile('.cache', `windows-node-${major}`);
  if (existsSync(path.join(dir, 'node.exe'))) return dir;
  if (!which.sync('micromamba', { nothrow: true }))
    throw new Blocked(
      `There is no Node ${major} for Windows.`,
      `Install micromamba, or unpack one into ${dir}.`,
    );
  const from = ['--platform', 'win-64', '--channel', 'conda-forge', `nodejs=${major}`];
  await execa('micromamba', ['create', '--yes', '--quiet', '--prefix', dir, ...from]);
  return dir;
}

export class Wine implements AsyncDisposable {
  readonly #dir: string;
  readonly #drive: string;
  readonly #checkout: string;
  readonly #env: Record<string, string>;
  #runs = 0;

  constructor(dir: string) {
    this.#dir = dir;
    this.#drive = path.join(dir, 'prefix', 'drive_c');
    this.#checkout = path.join(this.#drive, CHECKOUT);
    this.#env = {
      PATH: process.env.PATH ?? '',
      HOME: dir,
      LANG: 'C.UTF-8',
      WINEPREFIX: path.join(dir, 'prefix'),
      WINEDEBUG: '-all',
      // Or Wine would offer to download .NET and a browser engine, write menu entries, and wait in a debugger.
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe,winedbg.exe=',
    };
  }

  /** Without pipes, which Wine's services would keep open. */
  async #host(file: string, ...args: string[]): Promise<void> {
    await execa(file, args, { env: this.#env, extendEnv: false, stdio: 'ignore' });
  }

  async boot(): Promise<void> {
    await provideWine();
    await mkdir(path.join(this.#dir, 'prefix'), { recursive: true });
    // It stays for a minute after its last program, so it also ends when this process is killed.
    await this.#host('wineserver', '-p60');
    await this.#host('wine', 'winecfg', '-v', 'win10');
  }

  /** As a user may have it: under a name with a space, and with CRLF in the platform and its inputs. */
  async copyCheckout(): Promise<void> {
    await mkdir(this.#checkout);
    const files = await glob(['*.{json,ts}'], { cwd: ownFile() });
    await execa('cp', ['-R', ...COPIED, ...files, this.#checkout], { cwd: ownFile() });
    for (const file of await glob('fixtures/*/**/*.{js,json,jsonl}', { cwd: this.#checkout, absolute: true }))
      await writeFile(file, (await readFile(file, 'utf8')).replace(/\r?\n/g, '\r\n'));
    const native = [
      '--os=win32',
      '--cpu=x64',
      '--include=dev',
      '--ignore-scripts',
      '--no-audit',
      '--no-save',
    ];
    await execa('npm', ['install', '--prefix', this.#checkout, ...native], { cwd: this.#checkout });
  }

  async addNode(major: string): Promise<void> {
    const dir = path.join(this.#drive, `node ${major}`);
    await cp(await provideNode(major), dir, { recursive: true, dereference: true });
    await addStandIns(dir, path.join(this.#drive, 'windows', 'system32'));
  }

  /** Runs Node in the checkout. Its output goes through a file, since it cannot use a Unix pipe. */
  async node(
    major: string,
    args: string[],
    env: Record<string, string>,
  ): Promise<{ ok: boolean; output: string }> {
    const log = path.join(this.#dir, `${this.#runs++}.log`);
    const fd = openSync(log, 'w+');
    const dir = `C:\\node ${major}`;
    const { failed } = await execa('wine', [`${dir}\\node.exe`, ...args], {
      cwd: this.#checkout,
      env: { ...this.#env, WINEPATH: dir, PLATFORM_E2E_BROWSER: `${dir}\\node.exe`, NO_COLOR: '1', ...env },
      extendEnv: false,
      stdio: ['ignore', fd, fd] as ['ignore', 1, 2],
      timeout: 15 * 60_000,
      reject: false,
    });
    closeSync(fd);
    return { ok: !failed, output: await readFile(log, 'utf8') };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // Both fail when no server has started.
    for (const flag of ['-k', '-w']) await this.#host('wineserver', flag).catch(() => undefined);
    await rm(this.#dir, { recursive: true, force: true });
  }
}
