import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseJson } from './json.ts';

const nested = (levels: number) => `${'['.repeat(levels)}${']'.repeat(levels)}`;

test('JSON may have a nesting of 1,000 levels, and brackets in a string are none', () => {
  for (const text of [nested(1000), JSON.stringify([`"${'['.repeat(2000)}`]), `[${'[],'.repeat(2000)}1]`])
    expect(parseJson(text, z.unknown()).ok).toBe(true);
  for (const text of [nested(1001), `["\\\\",${nested(1000)}]`])
    expect(parseJson(text, z.unknown())).toEqual({
      ok: false,
      why: 'nested deeper than the limit of 1000 levels',
    });
});
