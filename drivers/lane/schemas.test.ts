import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ownFile } from '../core/own-files.ts';
import { evidenceSchema } from './evidence-schema.ts';
import { knownDefectsSchema } from './known-defects/schema.ts';

// `npx vitest run lane/schemas --update` writes the files.
test.each([
  ['evidence', evidenceSchema],
  ['known-defects', knownDefectsSchema],
])('the published schema of %s is that of the source', async (name, source) => {
  const filepath = ownFile(`schemas/${name}.schema.json`);
  // As an input, which may have fields that this version does not know yet.
  const schema = JSON.stringify(z.toJSONSchema(source, { io: 'input' }), null, 2);
  await expect(await format(schema, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(
    filepath,
  );
});
