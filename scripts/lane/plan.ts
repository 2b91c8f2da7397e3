import path from 'node:path';
import { installRequestOf } from '../../drivers/install/request.ts';
import { readSources, resolveClosure } from '../../drivers/install/source/closure.ts';
import type { TestRef } from '../../drivers/lane/records.ts';
import { os } from '../../drivers/os/index.ts';
import { findConfig, loadConfig } from '../../drivers/platform/load.ts';
import { platformOf } from '../../drivers/platform/resolve.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { CheckFailure, UsageError } from '../../drivers/support/errors.ts';
import { isDirectory } from '../../drivers/support/files.ts';
import { ownFile } from '../../drivers/support/own-files.ts';

export interface RunFlags {
  config?: string;
  demo?: boolean;
  lane: string;
  out?: string;
  json?: boolean;
}

export interface Plan {
  configFile: string;
  lane: string;
  platform: Platform;
  playwrightArgs: string[];
  reproduce: (test?: TestRef) => string;
}

/** Playwright flags that the supervisor sets itself, with what to use instead. */
const RESERVED: Record<string, string | undefined> = {
  '--project': 'Choose the lane with --lane.',
  '--config': 'Put --config before the "--" to choose the platform config.',
  '-c': 'Put --config before the "--" to choose the platform config.',
  '--output': 'Choose the output folder with --out.',
};

function configFileOf({ config, demo }: RunFlags): string {
  const file = demo
    ? ownFile('fixtures/reference-platform/platform.config.json')
    : (config ?? findConfig(process.cwd()));
  if (file !== undefined) return file;
  throw new UsageError(
    `There is no platform.config.ts in ${process.cwd()}.`,
    'Write one, name one with --config, or try --demo.',
  );
}

/** How this program was reached, in the form that works when it is typed again. */
function selfCommand(): string[] {
  return ownFile().includes(`${path.sep}node_modules${path.sep}`) || process.cwd() === ownFile()
    ? ['npx', 'platform-e2e']
    : ['node', ownFile('dist/scripts/cli.js')];
}

/** Finds every usage error before anything is created. */
export async function planRun(flags: RunFlags, playwrightArgs: string[]): Promise<Plan> {
  const config = await loadConfig(configFileOf(flags));
  const platform = platformOf(config, flags.lane);
  for (const arg of playwrightArgs) {
    const [flag = ''] = arg.split('=');
    if (Object.hasOwn(RESERVED, flag))
      throw new UsageError(`${flag} cannot be passed on to Playwright.`, RESERVED[flag]);
  }
  if (platform.testDir && !(await isDirectory(platform.testDir))) {
    throw new UsageError(`${config.file}: testDir: ${platform.testDir} is not a folder.`);
  }
  const request = installRequestOf(platform);
  try {
    await resolveClosure(await readSources(request), request);
  } catch (error) {
    // A mistake in the packages is the platform's, and stage 1 reports it.
    if (!(error instanceof CheckFailure)) throw error;
  }

  const command = [
    ...selfCommand(),
    'run',
    ...(flags.demo ? ['--demo'] : flags.config ? ['--config', flags.config] : []),
    '--lane',
    flags.lane,
  ];
  const reproduce = (test?: TestRef): string => {
    const pattern = test?.title.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll(' › ', ' ');
    const args = pattern && !test?.housekeeping ? ['--grep', pattern] : playwrightArgs;
    return os.commandLine([...command, ...(args.length ? ['--', ...args] : [])]);
  };
  return { configFile: config.file, lane: flags.lane, platform, playwrightArgs, reproduce };
}
