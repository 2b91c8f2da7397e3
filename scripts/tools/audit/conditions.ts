// Whether the `if` of a job or a step lets it run.
import { holds, toText, type Contexts } from './expressions.ts';
import type { Start } from './workflow-files.ts';

/** Conditions that somebody has to switch on. Others that cannot be decided, such as "is no draft", count as met. */
const OPT_IN = /\blabels?\b|\b(vars|secrets|env)\./;

/** What `github` holds in an ordinary run: a push to anybody's open PR, or a tag of each pattern. */
export function ordinaryRuns({ workflow, event }: Start): object[] {
  if (!event.startsWith('pull_request'))
    return (workflow.value.on[event]?.tags ?? [])
      .filter((tag) => !tag.startsWith('!'))
      .map((tag) => ({
        ref_type: 'tag',
        ref: `refs/tags/${tag.replace(/\*+|\[.*?\]\+?/g, '1')}`,
      }));
  const [login, ref] = ['somebody', 'topic'];
  const pull_request = { merged: false, title: '', body: '', labels: [], user: { login }, head: { ref } };
  const absent = { inputs: null, schedule: null, head_commit: null, label: null };
  return [{ actor: login, head_ref: ref, event: { action: 'synchronize', pull_request, ...absent } }];
}

/** True, false, or why it cannot be said. */
export function runsIf(condition: unknown, contexts: Contexts, ordinary: object[]): boolean | string {
  const sure = holds(condition ?? true, contexts);
  if (sure !== undefined) return sure;
  const usual = ordinary.map((run) =>
    holds(condition, { ...contexts, github: { ...(contexts.github as object), ...run } }),
  );
  if (usual.includes(true)) return true;
  const text = toText(condition);
  const computed =
    /\bmatrix\./.test(text) && Object.values(contexts.matrix ?? [undefined]).includes(undefined);
  const rare = usual.length > 0 && !usual.includes(undefined);
  return rare || computed || OPT_IN.test(text) ? `it depends on "${text}"` : true;
}
