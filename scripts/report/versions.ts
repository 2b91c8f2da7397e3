import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { execa } from 'execa';
import { locateNpm, readNpmVersion } from '../../drivers/install/npm/locate.ts';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import { sha256 } from '../../drivers/core/files.ts';
import { ownManifest } from '../../drivers/core/own-files.ts';

const ASK_TIMEOUT_MS = 10_000;

/** What cannot be found out is left out: no verdict rests on it. */
async function ifKnown(find: () => Promise<string> | string): Promise<string | undefined> {
  try {
    return (await find()).trim() || undefined;
  } catch {
    return undefined;
  }
}

async function ask(file: string, args: string[], env = {}): Promise<string> {
  return (await execa(file, args, { env, stdin: 'ignore', timeout: ASK_TIMEOUT_MS })).stdout;
}

function browserVersion(file: string): Promise<string> {
  if (process.platform !== 'win32') return ask(file, ['--version']);
  // There, --version opens a window.
  const script =
    '$v = (Get-Item -LiteralPath $env:BROWSER_FILE).VersionInfo; $v.ProductName, $v.ProductVersion -join [char]32';
  return ask('powershell', ['-NoProfile', '-NonInteractive', '-Command', script], { BROWSER_FILE: file });
}

export async function readVersions(browser?: string): Promise<Evidence['versions']> {
  const load = createRequire(import.meta.url);
  return {
    platformE2e: ownManifest().version,
    playwright: await ifKnown(() => (load('@playwright/test/package.json') as { version: string }).version),
    node: process.versions.node,
    npm: await ifKnown(() => readNpmVersion(locateNpm())),
    browser: browser ? await ifKnown(() => browserVersion(browser)) : undefined,
  };
}

export async function computeDigests(
  { stages }: Pick<Evidence, 'stages'>,
  configFile?: string,
): Promise<Evidence['digests']> {
  const lines = stages
    .flatMap(({ packages = [] }) => packages)
    .map(({ name, version, integrity = '' }) => `${name}@${version} ${integrity}\n`);
  return {
    config: configFile && (await ifKnown(async () => `sha256:${sha256(await readFile(configFile))}`)),
    packages: lines.length > 0 ? `sha256:${sha256(lines.sort().join(''))}` : undefined,
  };
}
