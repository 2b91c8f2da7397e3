import { UsageError } from '../../drivers/core/errors.ts';

export const testId = (id: string): string => `[data-testid="${id}"]`;
export const testIdPrefix = (prefix: string): string => `[data-testid^="${prefix}"]`;

/** Fills `{id}`, which always stands inside double quotes. */
export function withId(selector: string, id: string): string {
  return selector.replaceAll('{id}', () => JSON.stringify(id).slice(1, -1));
}

export function overridden<Table extends Record<string, string>>(
  where: string,
  table: Table,
  overrides: Partial<NoInfer<Table>> = {},
): Table {
  const unknown = Object.keys(overrides).find((name) => !Object.hasOwn(table, name));
  if (unknown)
    throw new UsageError(
      `${where}: there is no selector "${unknown}".`,
      `Use one of ${Object.keys(table).join(', ')}.`,
    );
  return { ...table, ...overrides };
}
