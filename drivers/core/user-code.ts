// The parts of a config that are code. Each is kept as it was given, so a class instance keeps its methods.
import { z } from 'zod';
import { CheckFailure, errorMessage, ProblemError } from './errors.ts';
import { describeIssues } from './text.ts';

export type Awaitable<T> = T | Promise<T>;

export function callback<T>(): z.ZodType<T, T> {
  return z.custom<T>((value) => typeof value === 'function', {
    error: ({ input }) => (input === undefined ? 'is missing' : 'must be a function'),
  });
}

/** An object with these methods. `true` marks those that it must have. */
export function methods<T extends object>(known: Record<keyof T & string, boolean>): z.ZodType<T, T> {
  return z.custom<T>().superRefine((value: unknown, context) => {
    const refuse = (message: string, ...path: string[]): void =>
      context.addIssue({ code: 'custom', path, message });
    const names = Object.keys(known).join(', ');
    if (typeof value !== 'object' || value === null) {
      refuse(`must be an object of functions (${names}), so the config cannot be JSON`);
      return;
    }
    for (const [name, required] of Object.entries(known)) {
      const member: unknown = Reflect.get(value, name);
      if (member === undefined ? required : typeof member !== 'function')
        refuse(member === undefined ? 'is missing' : 'must be a function', name);
    }
    // A misspelt optional method would only make its check not applicable.
    if (Object.getPrototypeOf(value) === Object.prototype)
      for (const name of Object.keys(value))
        if (!Object.hasOwn(known, name)) refuse(`unknown field; use ${names}`, name);
  });
}

/** Calls a function of the config. Nothing has type-checked it, so its result is validated. */
export async function callOwn<T>(name: string, result: z.ZodType<T>, call: () => unknown): Promise<T> {
  let value: unknown;
  try {
    value = await call();
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    throw new CheckFailure(`The config's ${name} threw: ${errorMessage(error).split('\n')[0] ?? ''}`);
  }
  const parsed = result.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new CheckFailure(
    `The config's ${name} gave a result of the wrong shape: ${describeIssues(parsed.error)}.`,
  );
}
