import { UsageError } from '../core/errors.ts';
import { babysitterDriver } from '../platforms/babysitter/driver.ts';
import { dispatchByHarnessCli } from '../platforms/babysitter/harness-cli.ts';
import { babysitterJournal } from '../platforms/babysitter/record.ts';
import { commandsDriver } from '../platforms/commands/driver.ts';
import { readerJournal } from '../platforms/commands/reader.ts';
import { customDriver } from '../platforms/custom.ts';
import type { JournalFormat, PlatformDriver } from '../platforms/driver.ts';
import { kradleDriver } from '../platforms/kradle/driver.ts';
import type { LaneConfig } from './schema.ts';

const NO_PLATFORM: PlatformDriver = {
  capabilities: [],
  start() {
    throw new UsageError('The config has neither a driver nor an orchestrator.bin.');
  },
};

/** Other commands, and no stage "journal": the format is unknown, so nothing is read. */
const UNREAD: JournalFormat = {
  read: () => Promise.resolve({ state: 'created', faults: ['"stages" in the config leaves out journal'] }),
};

function selectInstalled({
  driver,
  orchestrator,
  layout,
  journal: settings,
  stages,
}: LaneConfig): PlatformDriver {
  if (driver) return customDriver(driver);
  if (!orchestrator) return NO_PLATFORM;
  const [{ bin, commands }, { reader, signing }, { runsDir = '.' }] = [orchestrator, settings, layout];
  const journal = reader && readerJournal(reader);
  if (!commands) return babysitterDriver({ bin, runsDir, signing, journal });
  const format = stages.includes('journal') ? (journal ?? babysitterJournal(signing)) : UNREAD;
  return commandsDriver({ bin, runsDir, commands, journal: format });
}

/** The driver of a lane. A harness CLI in the config takes the place of the driver's own dispatch. */
export function selectDriver(config: LaneConfig): PlatformDriver {
  if (config.kind === 'cluster') return kradleDriver(config);
  const driver = selectInstalled(config);
  const { via, harness } = config.dispatch;
  if (via !== 'harness-cli' || !harness) return driver;
  return {
    ...driver,
    async start(context) {
      const platform = await driver.start(context);
      const { steps, verbs } = platform;
      return override(platform, {
        steps:
          steps &&
          override(steps, { dispatch: (request) => dispatchByHarnessCli(harness, context, request) }),
        verbs: { ...verbs, dispatch: harness.command[0] },
      });
    },
  };
}

/** Not a spread, which would lose the methods of a class instance. */
function override<T extends object>(base: T, changes: Partial<T>): T {
  return new Proxy({} as T, { get: (_, key) => Reflect.get(key in changes ? changes : base, key) });
}
