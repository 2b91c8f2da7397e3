import { UsageError } from '../core/errors.ts';
import { babysitterDriver } from '../platforms/babysitter/driver.ts';
import { dispatchByHarnessCli } from '../platforms/babysitter/harness-cli.ts';
import { launchHarness } from '../platforms/babysitter/launcher.ts';
import { babysitterPlugin } from '../platforms/babysitter/plugin.ts';
import { babysitterJournal } from '../platforms/babysitter/record.ts';
import { commandsDriver } from '../platforms/commands/driver.ts';
import { readerJournal } from '../platforms/commands/reader.ts';
import { customDriver } from '../platforms/custom.ts';
import type { DriverContext, JournalFormat, Platform, PlatformDriver } from '../platforms/driver.ts';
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

interface Dispatcher {
  bin: string;
  dispatch(context: DriverContext): NonNullable<Platform['steps']>['dispatch'];
}

function selectDispatcher({ via, harness, launcher }: LaneConfig['dispatch']): Dispatcher | undefined {
  if (via === 'harness-cli' && harness)
    return {
      bin: harness.command[0],
      dispatch: (context) => (request) => dispatchByHarnessCli(harness, context, request),
    };
  if ((via !== 'launcher' && via !== 'plugin') || !launcher) return undefined;
  return {
    bin: launcher.command[0],
    dispatch: (context) => (request) =>
      launchHarness(launcher, context, { ...request, prompt: request.task.prompt }),
  };
}

function selectPlugin(config: LaneConfig, context: DriverContext): Platform['plugin'] {
  const { dispatch, agent, orchestrator, layout, workspace } = config;
  const [{ launcher }, { runsDir = '.' }] = [dispatch, layout];
  if (dispatch.via !== 'plugin' || !launcher?.plugin || !agent.harness || !orchestrator) return undefined;
  return babysitterPlugin(
    {
      launcher,
      plugin: launcher.plugin,
      harness: agent.harness.id,
      bin: orchestrator.bin,
      runsDir,
      workspace,
    },
    context,
  );
}

/** The driver of a lane. A harness CLI or a launcher in the config takes the place of the driver's own dispatch. */
export function selectDriver(config: LaneConfig): PlatformDriver {
  if (config.kind === 'cluster') return kradleDriver(config);
  const driver = selectInstalled(config);
  const dispatcher = selectDispatcher(config.dispatch);
  if (!dispatcher) return driver;
  return {
    ...driver,
    async start(context) {
      const platform = await driver.start(context);
      const { steps, verbs } = platform;
      return override(platform, {
        steps: steps && override(steps, { dispatch: dispatcher.dispatch(context) }),
        plugin: selectPlugin(config, context),
        verbs: { ...verbs, dispatch: dispatcher.bin },
      });
    },
  };
}

/** Not a spread, which would lose the methods of a class instance. */
function override<T extends object>(base: T, changes: Partial<T>): T {
  return new Proxy({} as T, { get: (_, key) => Reflect.get(key in changes ? changes : base, key) });
}
