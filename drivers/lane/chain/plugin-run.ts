// Stages 2 and 3 the other way round: the harness creates and drives the run.
import { fetchStepRequests } from '../../agents/harnesses/model.ts';
import { writeScript } from '../../agents/harnesses/script.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { count, tail } from '../../core/text.ts';
import { check, type Attach } from '../../core/tracer.ts';
import { createCli } from '../../platforms/cli.ts';
import type { HarnessPlugin, RunLocation } from '../../platforms/driver.ts';
import { openAgentLink } from './agent-link.ts';
import { Orchestrator, placeProcess } from './orchestrator.ts';
import { readRecord } from './record.ts';
import { findHookFault } from './stop-hook.ts';
import type { Run, Target } from './target.ts';

/** A plugin may open a run of its own for each session, which asks for nothing. */
async function sortRuns(
  target: Target,
  plugin: HarnessPlugin,
): Promise<{ driven?: RunLocation; watchesAnother: boolean }> {
  let [driven, watchesAnother]: [RunLocation | undefined, boolean] = [undefined, false];
  for (const location of await plugin.listRuns()) {
    const record = await readRecord({ ...location, target });
    if (record.tasks?.length) driven ??= location;
    else watchesAnother ||= plugin.listStops(record).length > 0;
  }
  return { driven, watchesAnother };
}

/**
 * Has the launcher start the harness on a prompt that takes a run of "one-task" up to its task, ends the turn there,
 * and gives the task `answer` only when told to go on. With the plugin installed, its stop hook must do the telling.
 */
export async function letHarnessDrive(
  target: Target,
  { answer, installed }: { answer: string; installed: boolean },
): Promise<Run> {
  const { config, sandbox, installation } = target;
  const { harness, rehearsalUrl } = config.agent;
  const { plugin } = await target.platform();
  if (!plugin || !harness) throw new UsageError('This test needs dispatch.via "plugin", and a real harness.');
  await using link = await openAgentLink(target);
  link.controller.openGates();
  const steps = await plugin.listSteps(await placeProcess(target, 'one-task'), { text: answer });
  const prompt = writeScript(steps);

  const drive = async (attach: Attach): Promise<{ run: Run; note: string }> => {
    if (installed) await plugin.install(link.unwatched);
    const cli = createCli(installation, sandbox, { timeoutMs: config.timeouts.agentTurnMs });
    const report = await plugin.launch({ prompt, agent: link.command, cli });
    const failure = link.harnessFailure();
    if (failure) throw failure;
    if (!report.ok)
      throw new CheckFailure(`The launcher failed: ${report.reason}.`, { seen: report.details });
    const requests =
      rehearsalUrl === undefined
        ? undefined
        : (await fetchStepRequests(rehearsalUrl)).filter(({ script }) => script === prompt);
    const transcript = [...(requests ?? []).flatMap(({ printed }) => printed ?? []), report.text].join('\n');
    await attach('what the commands printed, and the harness said', transcript);
    const { driven, watchesAnother } = await sortRuns(target, plugin);
    if (!driven)
      throw new CheckFailure('The harness has ended, and no run has asked for a task.', {
        seen: tail(transcript),
      });
    const run = await new Orchestrator(target).adoptRun(driven.id, driven);
    const record = await readRecord(run);
    const stops = plugin.listStops(record);
    const pause = steps.findIndex((step) => 'say' in step);
    const laterRequests = requests?.filter(({ step }) => step > pause);
    const fault = findHookFault({ state: record.state, stops, laterRequests, watchesAnother });
    if (installed && fault) throw new CheckFailure(fault, { seen: tail(transcript, 4) });
    if (!installed && !fault)
      throw new CheckFailure(
        'The run was kept going without the plugin, so this mode proves nothing about it.',
      );
    const blocks = count(stops.filter(({ blocked }) => blocked).length, 'time');
    return {
      run,
      note: installed ? `the stop hook sent ${harness.title} back ${blocks}` : 'no plugin, no hook',
    };
  };
  const facts = { via: 'plugin', agent: harness.id };
  return (await check(sandbox.tracer, 'dispatch.agent', drive, ({ note }) => ({ note, facts }))).run;
}
