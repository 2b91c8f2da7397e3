import { expect, test } from 'vitest';
import { audit } from '../audit.ts';
import { monorepo, PR } from '../testing/repo.ts';

test.each([
  ['packages/a/package.json', /a\/package\.json: nested deeper than the limit of 1000 levels/],
  [PR, /ci\.yml:1:\d+: nested deeper than the limit of 500 levels/],
])('%s with too deep a nesting is refused by name', async (file, message) => {
  const text = `{"deep":${'['.repeat(10_000)}${']'.repeat(10_000)}}`;
  await expect(audit(monorepo({ [file]: text }))).rejects.toThrow(message);
});
