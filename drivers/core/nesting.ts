// Whatever walks a value by recursion, JSON.stringify included, runs out of stack at some thousand levels.
const LIMIT = 1000;

export const TOO_DEEP = `nested deeper than the limit of ${LIMIT} levels`;

/** Counts the brackets of a JSON text, so that it can be refused before a parser sees it. */
export function isTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length && depth <= LIMIT; at++) {
    const char = json[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === '\\' ? 1 : 0;
    else if (char === '[' || char === '{') depth++;
    else if (char === ']' || char === '}') depth--;
  }
  return depth > LIMIT;
}
