// A journal that has lost its last events is still well formed. Only the files around it can tell.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { namesIn } from '../../../core/files.ts';
import { readDocument } from './document.ts';
import type { EventName, Finding } from './event.ts';
import type { Lifecycle } from './lifecycle.ts';

export const CACHE_FILE = 'state/state.json';
const OUTPUT_FILE = 'state/output.json';

const headSchema = z.object({ seq: z.number(), ulid: z.string().optional() });

export interface Witnesses {
  head?: z.infer<typeof headSchema>;
  hasOutput: boolean;
  /** The cache dates from the run's completion, so `state/` has not been left out since. */
  keptState: boolean;
  /** The folders in `tasks/` that hold a result.json. */
  results: string[];
}

/** To be read before the journal, which a live run can then only be ahead of. Git leaves `state/` out. */
export async function readWitnesses(runDir: string): Promise<Witnesses> {
  const cache = readDocument(runDir, CACHE_FILE);
  const tasks = path.join(runDir, 'tasks');
  return {
    head: cache.ok ? headSchema.safeParse(cache.fields.journalHead).data : undefined,
    keptState: cache.ok && (cache.fields.rebuildReason ?? 'post_completion') === 'post_completion',
    hasOutput: existsSync(path.join(runDir, OUTPUT_FILE)),
    results: (await namesIn(tasks)).filter((id) => existsSync(path.join(tasks, id, 'result.json'))),
  };
}

function cacheFault(head: Witnesses['head'], names: readonly EventName[]): string | undefined {
  const last = names.at(-1)?.seq ?? 0;
  if (!head) return undefined;
  if (head.seq > last)
    return `the state cache has seen event ${head.seq}, but the journal ends at event ${last}`;
  const ulids = names.filter(({ seq }) => seq === head.seq).map(({ ulid }) => ulid);
  return head.ulid && ulids.length > 0 && !ulids.includes(head.ulid)
    ? `the state cache has seen another event ${head.seq} than the journal holds`
    : undefined;
}

/** An agent may leave its own result.json before it is posted. The platform's has a status and names the effect. */
function isCommitted(runDir: string, effectId: string): boolean {
  const result = readDocument(runDir, `tasks/${effectId}/result.json`);
  return result.ok && result.fields.effectId === effectId && result.fields.status !== undefined;
}

export function tailFindings(
  runDir: string,
  { head, hasOutput, results }: Witnesses,
  names: readonly EventName[],
  lifecycle: Lifecycle,
): Finding[] {
  const lost = (file: string, message: string): Finding => ({ file, rule: 'lost-tail', message });
  const cache = cacheFault(head, names);
  return [
    ...(cache ? [lost(CACHE_FILE, cache)] : []),
    ...results
      .filter(
        (id) => (lifecycle.effect(id)?.status ?? 'requested') === 'requested' && isCommitted(runDir, id),
      )
      .map((id) =>
        lost(`tasks/${id}/result.json`, 'this result was committed, but no event resolves its effect'),
      ),
    ...(hasOutput && ['created', 'waiting'].includes(lifecycle.state)
      ? [lost(OUTPUT_FILE, 'the run has an output, but no event ends it')]
      : []),
  ];
}
