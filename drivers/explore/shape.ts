// The steps that a case really runs, with loops unrolled. Cases are compared by it.
import { CONSTRUCTS, type Construct } from '../platforms/program.ts';

/** A step has the tags of its plainer forms too: a loop is a "sequence", and an approval a "request". */
export interface Shape {
  tags: string[];
  inner: Shape[];
}

export function listTags({ tags, inner }: Shape): string[] {
  return [...tags, ...inner.flatMap(listTags)];
}

/** Without the plainer forms, which the case does not itself use. */
export function listConstructs({ tags, inner }: Shape): Construct[] {
  const isGroup = inner.length > 0 && !tags.includes('run');
  const own = CONSTRUCTS.filter((name) => tags.slice(isGroup ? -1 : 0).includes(name));
  return [...new Set([...own, ...inner.flatMap(listConstructs)])];
}

/** Whether `part` is what remains of `whole` when steps are taken out or made plainer. */
export function contains(whole: Shape, part: Shape): boolean {
  if (whole.inner.some((inner) => contains(inner, part))) return true;
  if (!part.tags.every((tag) => whole.tags.includes(tag))) return false;
  let from = 0;
  return part.inner.every((wanted) => {
    from = whole.inner.findIndex((inner, index) => index >= from && contains(inner, wanted)) + 1;
    return from > 0;
  });
}
