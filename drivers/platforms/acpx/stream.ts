// acpx prints and stores the frames of the agent's conversation. The stored ones have a line around each turn.
import { z } from 'zod';
import type { TurnReport } from '../../agents/acp/prompt.ts';
import { parseJson } from '../../core/json.ts';
import type { CliResult } from '../cli.ts';
import type { RecordedTask } from '../record.ts';

const errorSchema = z.object({ message: z.string() }).optional();
const blockSchema = z.object({ text: z.string().optional() });

const lineSchema = z.object({
  type: z.string().optional(),
  request_id: z.string().nullish(),
  method: z.string().optional(),
  params: z
    .object({
      prompt: z.array(blockSchema).optional(),
      update: z.object({ sessionUpdate: z.string(), content: z.unknown().optional() }).optional(),
    })
    .optional(),
  result: z
    .object({ status: z.string().optional(), stopReason: z.string().optional(), error: errorSchema })
    .nullish(),
  error: errorSchema,
});
type Line = z.output<typeof lineSchema>;

function readLines(text: string): { lines: Line[]; faults: string[] } {
  // What follows the last line break is still being written.
  const parsed = text
    .split('\n')
    .slice(0, -1)
    .map((line) => parseJson(line, lineSchema));
  return {
    lines: parsed.flatMap((line) => (line.ok ? line.value : [])),
    faults: parsed.flatMap((line, index) =>
      line.ok ? [] : `Line ${index + 1} of the stream cannot be read`,
    ),
  };
}

/** What comes before the prompt is the history, which a new agent tells as it loads the session. */
function readAnswer(lines: readonly Line[]): string {
  return lines
    .slice(lines.findLastIndex(({ method }) => method === 'session/prompt'))
    .map(({ params }) => params?.update)
    .map(
      (update) =>
        (update?.sessionUpdate === 'agent_message_chunk' &&
          blockSchema.safeParse(update.content).data?.text) ||
        '',
    )
    .join('');
}

const STATUSES: Record<string, RecordedTask['status'] | undefined> = {
  completed: 'resolved',
  cancelled: 'cancelled',
  failed: 'error',
};

export function readStream(text: string): { tasks: RecordedTask[]; faults: string[] } {
  const { lines, faults } = readLines(text);
  const starts = lines.flatMap(({ type }, index) => (type === 'turn_started' ? index : []));
  const tasks = starts.map((start, index): RecordedTask => {
    const own = lines.slice(start, starts[index + 1]);
    const { result } = own.find(({ type }) => type === 'turn_result') ?? {};
    return {
      id: own[0]?.request_id ?? String(index),
      kind: 'agent',
      status: STATUSES[result?.status ?? ''] ?? 'requested',
      prompt: own
        .find(({ method }) => method === 'session/prompt')
        ?.params?.prompt?.map((block) => block.text)
        .join(''),
      value: { text: readAnswer(own) },
      error: result?.error?.message,
    };
  });
  return { tasks, faults };
}

const PERMISSION_DENIED = 5;

/** What a prompt's command says of its turn. It has an exit code of its own for a turn in which it denied a permission. */
export function readReport({ exitCode, stdout, stderr }: CliResult): TurnReport {
  const { lines } = readLines(stdout);
  const asked = lines.some(({ method }) => method === 'session/request_permission');
  const stopReason = lines.findLast(({ result }) => result?.stopReason)?.result?.stopReason;
  if (exitCode === 0 || (exitCode === PERMISSION_DENIED && asked))
    return stopReason === 'end_turn'
      ? { ok: true, text: readAnswer(lines) }
      : { ok: false, reason: `the turn stopped with ${stopReason ?? 'no reason'}` };
  if (exitCode === PERMISSION_DENIED)
    return { ok: false, reason: `exit code ${exitCode}, for a denied permission` };
  const complaint = stderr.replace(/^\[acpx\] session .*$/m, '').trim();
  return { ok: false, reason: lines.findLast(({ error }) => error)?.error?.message ?? complaint };
}
