import { mapStrings } from '../../core/text.ts';
import { redact } from '../../core/redact.ts';

/** Those that are made up for each run. An option or a mode has an id too, which means something. */
const ID_FIELD = /^(toolCall|\w*[mM]essage|\w+Session|terminal|plan|compaction)Id$/;
const UUID = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi;
/** Shorter ids would match inside ordinary text. */
const SHORTEST_ID = 8;

interface RunDetails {
  sessionId: string;
  /** Folders, by the placeholder that stands for each. */
  folders: [placeholder: string, dir: string][];
}

function redactKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), item]));
}

/** Takes out what belongs to one run or one machine, so that a recording can be committed and compared. */
export function normalise<T>(recorded: T, { sessionId, folders }: RunDetails): T {
  // Each agent keeps its own things in _meta, and no schema says which are private.
  const plain = JSON.parse(
    JSON.stringify(recorded, (key, value: unknown) => (key === '_meta' ? undefined : value)),
    (_, value: unknown) => redactKeys(value),
  ) as T;
  const ids = new Map([[sessionId, '{{sessionId}}']]);
  const idFor = (id: string): string => ids.get(id) ?? (ids.set(id, `id-${ids.size}`).get(id) as string);
  mapStrings(plain, (text, key) => (ID_FIELD.test(key) ? idFor(text) : text));
  const longestFirst = folders
    .filter(([, dir]) => /[^/\\:][/\\]?$/.test(dir))
    .toSorted((a, b) => b[1].length - a[1].length);

  return mapStrings(plain, (text, key) => {
    if (ID_FIELD.test(key) || key === 'sessionId') return idFor(text);
    if (key === 'updatedAt') return new Date(0).toISOString();
    let result = redact(text);
    for (const [name, dir] of longestFirst)
      result = result
        .split(dir)
        .reduce(
          (before, after) =>
            before + (/[\w.-]$/.test(before) || /^[\w-]/.test(after) ? dir : `{{${name}}}`) + after,
        );
    for (const [id, name] of ids) if (id.length >= SHORTEST_ID) result = result.replaceAll(id, name);
    // A replay has to write the same file.
    return key === 'content' ? result : result.replace(UUID, idFor);
  });
}
