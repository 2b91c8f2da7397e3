// Turns babysitter's run folder into the normal record.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { CheckFailure } from '../../core/errors.ts';
import { removeTree } from '../../core/files.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import type { JournalFormat } from '../driver.ts';
import { hasEnded, type RecordedTask, type RunRecord, type Task } from '../record.ts';
import { readDocument } from './journal/document.ts';
import { describeFinding, textField } from './journal/event.ts';
import { endsRun, type EffectState } from './journal/lifecycle.ts';
import { readJournal } from './journal/read.ts';
import { loadSigning, type Signing, type SigningSettings } from './journal/signing.ts';

const promptSchema = z.union([
  z.object({ agent: z.object({ prompt: z.string() }) }).transform(({ agent }) => agent.prompt),
  z
    .object({ agent: z.object({ prompt: z.object({ task: z.string() }) }) })
    .transform(({ agent }) => agent.prompt.task),
  z
    .object({ metadata: z.object({ payload: z.object({ question: z.string() }) }) })
    .transform(({ metadata }) => metadata.payload.question),
]);

const resultSchema = z.object({
  value: z.unknown().optional(),
  /** A large value is kept in a file of its own. */
  resultRef: z.string().optional().catch(undefined),
  error: z.object({ message: z.string() }).optional().catch(undefined),
});

const titleSchema = z.object({ title: z.string() });
const commentSchema = z.object({ feedback: z.string().min(1) });
const failureSchema = z.object({ error: z.object({ message: z.string() }) });

async function readValue(dir: string, ref: string | undefined): Promise<unknown> {
  const parsed = parseJson((ref && (await readTextIfPresent(path.resolve(dir, ref)))) ?? '', z.unknown());
  return parsed.ok ? parsed.value : undefined;
}

/** A file that cannot be read gives nothing here, since the journal's validation reports it. */
function readField<T>(dir: string, ref: string | undefined, schema: z.ZodType<T>): T | undefined {
  const document = ref === undefined ? undefined : readDocument(dir, ref);
  return document?.ok ? schema.safeParse(document.fields).data : undefined;
}

export function toTask(dir: string, { effectId, kind = '', taskDefRef }: Omit<EffectState, 'status'>): Task {
  const prompt = readField(dir, taskDefRef, promptSchema);
  return {
    id: effectId,
    kind: kind === 'breakpoint' ? 'approval' : kind,
    prompt,
    title: prompt === undefined ? readField(dir, taskDefRef, titleSchema)?.title : undefined,
    file: taskDefRef,
  };
}

async function toRecordedTask(dir: string, effect: EffectState): Promise<RecordedTask> {
  const { resultRef, error, ...result } = readField(dir, effect.resultRef, resultSchema) ?? {};
  const value = resultRef ? await readValue(dir, resultRef) : result.value;
  const comment = commentSchema.safeParse(value).data?.feedback;
  return { ...toTask(dir, effect), status: effect.status, value, comment, error: error?.message };
}

export async function readRunFolder(dir: string, signing?: Signing): Promise<RunRecord> {
  const { events, state, effects, findings } = await readJournal(dir, signing);
  const completed = events.find((event) => event.type === 'RUN_COMPLETED');
  const outputRef = completed && textField(completed, 'outputRef');
  const outputText = outputRef && (await readTextIfPresent(path.resolve(dir, outputRef)));
  return {
    state,
    events,
    tasks: await Promise.all(effects.map((effect) => toRecordedTask(dir, effect))),
    inputs: await readValue(dir, events[0] && textField(events[0], 'inputsRef')),
    failure: failureSchema.safeParse(events.findLast(endsRun)?.data).data?.error.message,
    endings: events.filter(({ type }) => /^RUN_(COMPLETED|FAILED|HALTED)$/.test(type)).length,
    faults: findings.map(describeFinding),
    outline: events
      .filter((event) => /^(RUN_|EFFECT_(REQUESTED|RESOLVED|CANCELLED))/.test(event.type) || endsRun(event))
      .map((event) => [event.type, textField(event, 'invocationKey')].filter(Boolean).join(' ')),
    // A getter, so that a lost output fails only the checks that ask for it.
    get output() {
      if (!outputRef) return undefined;
      if (outputText === undefined)
        throw new CheckFailure(`The run refers to ${outputRef}, which does not exist.`);
      const parsed = parseJson(outputText, z.unknown());
      if (parsed.ok) return parsed.value;
      throw new CheckFailure(`The run's ${outputRef} cannot be read: ${parsed.why}.`);
    },
  };
}

export function babysitterJournal(signing?: SigningSettings): JournalFormat {
  return {
    read: async ({ dir }) => readRunFolder(dir, await loadSigning(signing)),
    async rewind({ dir }) {
      const { state, events } = await readJournal(dir);
      const ending = hasEnded(state) ? events.slice(events.findLastIndex(endsRun)) : [];
      await removeTree(path.join(dir, 'state'));
      for (const { file } of ending) await rm(path.join(dir, file));
    },
  };
}
