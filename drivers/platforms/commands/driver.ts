// A config's orchestrator.commands, in the form of the default ones.
import path from 'node:path';
import { z } from 'zod';
import { installedCommand } from '../../install/installation.ts';
import { journalOf, valueOf } from '../../lane/chain/journal-of.ts';
import { callOwn } from '../../core/user-code.ts';
import { describeExit } from '../../core/sandbox/child.ts';
import { commandFailure, type CommandResult } from '../../core/sandbox/command.ts';
import { CheckFailure } from '../../core/errors.ts';
import { isDirectory } from '../../core/files.ts';
import { parseJson } from '../../core/json.ts';
import { excerpt, tail } from '../../core/text.ts';
import { cliOf } from '../../lane/chain/bins.ts';
import { orchestratorBin, runsDirOf } from '../../lane/chain/cli.ts';
import type { EffectResult, OrchestratorCli, OrchestratorCommands } from './commands.ts';
import { jsonFile, type defaultCommands, type Kept, type Place } from '../babysitter/driver.ts';
import { iterated, type Effect } from '../babysitter/replies.ts';
import type { RunLocation } from '../../lane/chain/run.ts';

const effectsSchema = z.array(
  z
    .object({ effectId: z.string().min(1), kind: z.string(), prompt: z.string().optional() })
    .refine(({ kind, prompt }) => kind !== 'agent' || prompt, {
      path: ['prompt'],
      error: 'an agent needs one',
    }),
);
const createdSchema = z.object({ id: z.string().min(1), dir: z.string().optional() });
const progressSchema = z.object({ status: iterated.shape.status, pending: effectsSchema });
const eventsSchema = z.array(z.object({ seq: z.number(), type: z.string() }));

function orchestratorCli(place: Place): OrchestratorCli {
  const { config, installation, sandbox, cwd: project = sandbox.project } = place;
  const bin = orchestratorBin(config);
  const nameOf = (args: string[]): string => [bin, ...args.slice(0, 1)].join(' ');
  const succeed = async (args: string[]): Promise<CommandResult> => {
    const argv = await installedCommand(installation, [bin, ...args]);
    const result = await sandbox.exec(argv, { cwd: project, timeoutMs: config.timeouts.commandMs });
    if (result.code === 0) return result;
    const complaint = /^\w*error\b.*$/im.exec(result.stderr)?.[0] ?? tail(result.stderr, 1);
    const why = complaint ? `: ${excerpt(complaint)}` : '';
    throw commandFailure(`${nameOf(args)} ${describeExit(result)}${why}.`, result, 'exit code 0');
  };
  return {
    project,
    runsDir: path.join(project, path.relative(sandbox.project, runsDirOf(place))),
    text: async (...args) => (await succeed(args)).stdout,
    async json<T>(...args: string[]) {
      const result = await succeed(args);
      const parsed = parseJson(result.stdout, z.unknown());
      if (parsed.ok) return parsed.value as T;
      throw commandFailure(`${nameOf(args)} printed no JSON.`, result, 'one JSON document on stdout');
    },
    jsonFile: (value) => jsonFile(place, 'value.json', value),
    run: (args, options) =>
      cliOf(place).run(bin, args, { ...options, cwd: path.resolve(project, options?.cwd ?? '.') }),
  };
}

/** A turn reads its prompt from the file that an effect refers to. */
function withTaskFiles(place: Place, effects: z.infer<typeof effectsSchema>): Promise<Effect[]> {
  return Promise.all(
    effects.map(async ({ effectId, kind, prompt }) => {
      return { effectId, kind, taskDefRef: await jsonFile(place, 'task.json', { agent: { prompt } }) };
    }),
  );
}

/** Undefined where no journal tells of effects. What the journal does not hold of one is not compared. */
async function keptInJournal(
  place: Place,
  run: RunLocation,
  effectId: string,
  sent: EffectResult,
): Promise<Kept | undefined> {
  if (!place.config.stages.includes('journal')) return undefined;
  const { effects, knowsEffects } = await journalOf({ ...run, target: place });
  if (!knowsEffects) return undefined;
  const effect = effects.find((one) => one.effectId === effectId);
  return {
    where: 'The journal',
    status: effect?.status === 'resolved' ? 'ok' : (effect?.status ?? 'absent'),
    result: sent.status === 'ok' ? effect && (await valueOf(run.dir, effect)) : sent.error.message,
  };
}

export type Commands = Omit<typeof defaultCommands, 'post' | 'events'> & {
  events(place: Place, id: string): Promise<z.infer<typeof eventsSchema>>;
  post(...args: Parameters<typeof defaultCommands.post>): Promise<() => Promise<Kept | undefined>>;
};

export function adapted(own: OrchestratorCommands): Commands {
  const call = <T>(name: keyof OrchestratorCommands, result: z.ZodType<T>, body: () => unknown): Promise<T> =>
    callOwn(`orchestrator.commands.${name}`, result, body);
  const located = ({ id, dir }: RunLocation): RunLocation => ({ id, dir });
  return {
    async create(place, request) {
      const cli = orchestratorCli(place);
      const { id, dir: given } = await call('create', createdSchema, () => own.create(cli, request));
      const dir = given === undefined ? path.join(cli.runsDir, id) : path.resolve(cli.project, given);
      if (await isDirectory(dir)) return { id, dir };
      throw new CheckFailure(`The platform reported the run ${excerpt(id)}, but there is no folder ${dir}.`);
    },
    async iterate(place, run) {
      const { status, pending } = await call('iterate', progressSchema, () =>
        own.iterate?.(orchestratorCli(place), located(run)),
      );
      return { status, pending: await withTaskFiles(place, pending) };
    },
    pending: async (place, run) =>
      withTaskFiles(
        place,
        await call('pending', effectsSchema, () => own.pending?.(orchestratorCli(place), located(run))),
      ),
    async post(place, run, effectId, result) {
      await call('post', z.unknown(), () =>
        own.post?.(orchestratorCli(place), located(run), effectId, result),
      );
      return () => keptInJournal(place, run, effectId, result);
    },
    events: (place, id) => call('events', eventsSchema, () => own.events?.(orchestratorCli(place), id)),
  };
}
