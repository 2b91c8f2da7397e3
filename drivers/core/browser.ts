import { existsSync } from 'node:fs';
import { execa } from 'execa';
import which from 'which';
import { os } from './os/index.ts';
import { Blocked } from './errors.ts';

export const BROWSER_VARIABLE = 'PLATFORM_E2E_BROWSER';
const INSTALL_BROWSER = 'npx playwright install --with-deps chromium';
const VERSION_TIMEOUT_MS = 30_000;

export interface BrowserSearch {
  /** From the config. The variable outranks it. */
  configured?: string;
  /** Where Playwright keeps its own download. */
  downloaded: () => Promise<string> | string;
  env?: NodeJS.ProcessEnv;
}

/** A stub that asks for a snap, or a download without its system libraries, is on disk but does not start. */
async function starts(file: string): Promise<boolean> {
  if (!existsSync(file)) return false;
  // On Windows, --version opens a window.
  if (process.platform === 'win32') return true;
  return !(await execa(file, ['--version'], { reject: false, stdio: 'ignore', timeout: VERSION_TIMEOUT_MS }))
    .failed;
}

export function configuredBrowser({
  configured,
  env = process.env,
}: Omit<BrowserSearch, 'downloaded'>): string | undefined {
  return [env[BROWSER_VARIABLE], configured].find(Boolean);
}

/** A configured path, else an installed Chrome, Chromium or Edge, else Playwright's download. */
export async function findBrowser(search: BrowserSearch): Promise<string> {
  const env = search.env ?? process.env;
  const locate = (name: string): string => which.sync(name, { path: env.PATH, nothrow: true }) ?? name;
  const chosen = configuredBrowser(search);
  if (chosen) {
    if (await starts(locate(chosen))) return locate(chosen);
    const setting = env[BROWSER_VARIABLE] ? BROWSER_VARIABLE : 'browser.executablePath';
    throw new Blocked(
      `The browser ${chosen}, set in ${setting}, ${existsSync(chosen) ? 'does not start' : 'does not exist'}.`,
      `Correct ${setting}, or remove it and run: ${INSTALL_BROWSER}`,
    );
  }
  for (const candidate of os.browsers(env).map(locate)) if (await starts(candidate)) return candidate;
  const downloaded = await search.downloaded();
  if (await starts(downloaded)) return downloaded;
  throw new Blocked(
    'No working Chrome, Chromium or Edge was found.',
    `Run: ${INSTALL_BROWSER}\nOr set ${BROWSER_VARIABLE} to the path of one.`,
  );
}
