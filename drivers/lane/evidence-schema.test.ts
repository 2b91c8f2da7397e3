import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ownFile } from '../core/own-files.ts';
import { evidenceSchema } from './evidence-schema.ts';

// `npx vitest run evidence-schema --update` writes the file.
test('the published schema is that of the source', async () => {
  const filepath = ownFile('schemas/evidence.schema.json');
  // As an input, which may have fields that this version does not know yet.
  const schema = JSON.stringify(z.toJSONSchema(evidenceSchema, { io: 'input' }), null, 2);
  await expect(await format(schema, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(
    filepath,
  );
});
