// babysitter's plugin: the harness runs the orchestrator's commands itself, and a stop hook sends it back to work.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { namesIn } from '../../core/files.ts';
import { os } from '../../core/os/index.ts';
import { fill, literalGlob, mapStrings } from '../../core/text.ts';
import type { DriverContext, HarnessPlugin } from '../driver.ts';
import type { RunRecord } from '../record.ts';
import { exposeHarness, launchHarness, type LauncherSettings } from './launcher.ts';

interface PluginSettings {
  launcher: LauncherSettings;
  plugin: NonNullable<LauncherSettings['plugin']>;
  harness: string;
  /** The orchestrator's. */
  bin: string;
  runsDir: string;
  workspace?: string;
}

export function listStops({ events = [] }: RunRecord): ReturnType<HarnessPlugin['listStops']> {
  const completion = events.find(({ type }) => type === 'RUN_COMPLETED')?.seq ?? Infinity;
  return events
    .filter(({ type }) => type === 'STOP_HOOK_INVOKED')
    .map(({ seq, recordedAt, data }) => ({
      at: Date.parse(recordedAt),
      blocked: data?.decision === 'block',
      completed: seq > completion,
    }));
}

export function babysitterPlugin(settings: PluginSettings, context: DriverContext): HarnessPlugin {
  const { launcher, plugin, bin, workspace = '' } = settings;
  const { project, sandbox, jsonFile } = context;
  const { install = [], args = [], passOn = [], create = [] } = plugin.harnesses[settings.harness] ?? {};
  const runsDir = path.join(project, settings.runsDir);
  const env = mapStrings(plugin.env, (value) => fill(value, { runsDir }));
  const step = (...argv: string[]): { run: string } => ({
    run: os.commandLine([bin, ...argv, '--runs-dir', runsDir, '--json']),
  });
  sandbox.allow(...plugin.allow.map((glob) => `project/${glob}`));

  return {
    async install(agent) {
      if (plugin.files) {
        await cp(path.join(workspace, plugin.files), path.join(project, plugin.files), { recursive: true });
        sandbox.allow(`${literalGlob(`project/${plugin.files}`)}/**`);
      }
      const options = { env: { ...env, ...(await exposeHarness(context, agent)) } };
      for (const [program, ...rest] of mapStrings(install, (arg) => fill(arg, { project, workspace })))
        await context.cli.text(program, rest, options);
    },
    async listSteps(entry, result) {
      const { name, base } = path.parse(entry);
      const inputs = ['--inputs', await jsonFile({})];
      return [
        step('run:create', '--process-id', `e2e/${name}`, '--entry', `${base}#process`, ...inputs, ...create),
        step('run:iterate', '[[runId]]'),
        { say: 'The task is pending.' },
        step('task:post', '[[runId]]', '[[effectId]]', '--status', 'ok', '--value', await jsonFile(result)),
        step('run:iterate', '[[runId]]'),
        { say: '<promise>[[completionProof]]</promise>' },
      ];
    },
    launch: (request) =>
      launchHarness(launcher, context, {
        ...request,
        more: { args: [...plugin.args, ...args], passOn, env },
      }),
    listRuns: async () => (await namesIn(runsDir)).map((id) => ({ id, dir: path.join(runsDir, id) })),
    listStops,
  };
}
