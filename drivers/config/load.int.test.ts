import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { SAVED_AS, tempDir, writeFiles } from '../testing/files.ts';
import { loadConfig } from './load.ts';

const load = (name: string, content: string | Buffer) =>
  loadConfig(path.join(writeFiles(tempDir(), { [name]: content }), name));
const body = '{\n"preset": "fabric",\n"name": "Größe",\n"workspace": "."\n}';

describe.each(Object.entries(SAVED_AS))('saved as %s', (_, save) => {
  test.each([
    ['platform.config.json', body],
    ['platform.config.mjs', `export default ${body};\n`],
    ['platform.config.js', `module.exports = ${body};\n`],
    [
      'platform.config.ts',
      `import { definePlatform, type PlatformConfig } from 'platform-e2e/config';\nconst config: PlatformConfig = ${body};\nexport default definePlatform(config);\n`,
    ],
  ])('%s loads', async (name, text) => {
    expect((await load(name, save(text))).lanes.get('product-mock')?.name).toBe('Größe');
  });
});

test.each([
  ['a.json', '{\n"preset": "fabric",\n}', /a\.json: not valid JSON \(.* at position 22\b/],
  ['a.json', '', /a\.json: empty/],
  ['a.ts', 'export default {{', /a\.ts could not be loaded: .*Unexpected token/],
  ['a.ts', 'throw new Error("no token")', /a\.ts could not be loaded: no token/],
  ['a.ts', 'export const config = {}', /a\.ts has no default export/],
])('%s holding %j is a usage error', async (name, text, message) => {
  await expect(load(name, text)).rejects.toMatchObject({
    problem: { kind: 'usage', message: expect.stringMatching(message) },
  });
});
