import { execa } from 'execa';
import which from 'which';
import type { Argv } from '../../../drivers/core/sandbox/child.ts';
import { Blocked } from '../../../drivers/core/errors.ts';
import { tail } from '../../../drivers/core/text.ts';
import { playwrightCli } from '../../playwright.ts';

/** Playwright tries five times, and would wait 30 s on each. */
const CONNECT_TIMEOUT_MS = 3000;
const INSTALL_TIMEOUT_MS = 15 * 60_000;

const SYSTEM_PACKAGES: Argv[][] = [
  [
    ['apt-get', 'update'],
    ['apt-get', 'install', '--yes', '--no-install-recommends', 'chromium'],
  ],
  [['dnf', 'install', '--assumeyes', 'chromium']],
  [['apk', 'add', 'chromium']],
];

export interface Installer {
  title: string;
  commands: Argv[];
}

/** The ways to get a browser on this machine, in the order to try them. */
export function browserInstallers(isRoot = process.getuid?.() === 0): Installer[] {
  const cli = playwrightCli();
  const system = SYSTEM_PACKAGES.find(([first]) => first && which.sync(first[0], { nothrow: true }));
  return [
    {
      title: "Downloading Playwright's Chromium",
      commands: [[process.execPath, cli, 'install', '--no-shell', 'chromium']],
    },
    ...(isRoot && system ? [{ title: "Installing the system's Chromium package", commands: system }] : []),
  ];
}

/** Tries each installer until `find` has a browser. When none helps, `find`'s own error says what to type. */
export async function provideBrowser(
  find: () => Promise<string>,
  installers: Installer[],
  say: (line: string) => void,
): Promise<string> {
  const env = {
    PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: String(CONNECT_TIMEOUT_MS),
    DEBIAN_FRONTEND: 'noninteractive',
  };
  for (const { title, commands } of installers) {
    try {
      return await find();
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
    }
    say(`${title}…`);
    for (const [file, ...args] of commands) {
      const { failed, all } = await execa(file, args, {
        env,
        all: true,
        reject: false,
        stdin: 'ignore',
        timeout: INSTALL_TIMEOUT_MS,
      });
      if (failed) say(`  That did not work: ${/^(?:Error|E): .*$/m.exec(all)?.[0] ?? tail(all, 1)}`);
    }
  }
  return find();
}
