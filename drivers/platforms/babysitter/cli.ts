// The orchestrator's command line, and what it prints with --json. Fields that are not used here may come and go.
import { z } from 'zod';
import { parseJson } from '../../core/json.ts';
import { commandFailure, commandRefusal } from '../../core/sandbox/command.ts';
import { excerpt } from '../../core/text.ts';
import type { Cli } from '../cli.ts';

const effect = z.object({ effectId: z.string().min(1), kind: z.string(), taskDefRef: z.string() });

export const REPLIES = {
  'run:create': z.object({ runId: z.string().min(1), runDir: z.string().min(1) }),
  'run:iterate': z.object({
    status: z.enum(['waiting', 'completed', 'failed', 'halted']),
    nextActions: z.array(effect).default([]),
  }),
  'run:status': z.object({ state: z.string() }),
  'run:events': z.object({
    events: z.array(z.looseObject({ seq: z.number(), ulid: z.string(), type: z.string() })),
  }),
  'run:rebuild-state': z.object({ metadata: z.object({ journalHead: z.object({ seq: z.number() }) }) }),
  'task:list': z.object({ tasks: z.array(effect) }),
  'task:post': z.object({ status: z.enum(['ok', 'error']), resultRef: z.string() }),
};

type Verb = keyof typeof REPLIES;
type Reply<V extends Verb> = z.output<(typeof REPLIES)[V]>;

/** The exit code says little: a failed run can exit 0, and a committed error exits 1. So the reply decides. */
const mayExitNonZero = z.object({ status: z.enum(['halted', 'failed', 'error']) });

const errorSchema = z.object({ name: z.string(), message: z.string() });

/** The line of stderr that says what went wrong. With --json, that may be an object. */
function findComplaint(stderr: string): string {
  const line = /^.*error.*$/im.exec(stderr)?.[0] ?? stderr;
  const parsed = parseJson(line, errorSchema);
  return parsed.ok ? `${parsed.value.name}: ${parsed.value.message}` : line;
}

export type CallVerb = <V extends Verb>(verb: V, ...args: string[]) => Promise<Reply<V>>;

export function verbCaller(cli: Cli, bin: string): CallVerb {
  return async <V extends Verb>(verb: V, ...args: string[]) => {
    const result = await cli.exec(bin, [verb, ...args, '--json']);
    const parsed = parseJson<unknown>(result.stdout, REPLIES[verb]);
    if (!parsed.ok) {
      const complaint = findComplaint(result.stderr);
      const what = !result.stdout.trim()
        ? `printed no reply${complaint.trim() ? `: ${excerpt(complaint)}` : ''}`
        : parsed.why.startsWith('not valid JSON')
          ? `printed something that is not JSON: ${excerpt(result.stdout, 80)}`
          : `printed JSON of the wrong shape (${parsed.why})`;
      throw commandRefusal(`${bin} ${verb} ${what}.`, result, 'one JSON document on stdout');
    }
    if (result.code !== 0 && (result.code === null || !mayExitNonZero.safeParse(parsed.value).success))
      throw commandFailure(`${bin} ${verb} printed a reply, then ended in an error.`, result, 'exit code 0');
    return parsed.value as Reply<V>;
  };
}
