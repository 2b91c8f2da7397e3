// There is one build, in ESM. Each CommonJS entry only hands it on, so both kinds of project share its state.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../../..', import.meta.url));
const { exports: entries } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8')) as {
  exports: Record<string, string | { import: { default: string } }>;
};

for (const entry of Object.values(entries)) {
  if (typeof entry === 'string') continue;
  const base = path.join(root, entry.import.default.replace(/\.js$/, ''));
  const esm = `'./${path.basename(base)}.js'`;
  // The reporter is a class and nothing else.
  const isDefault = /^export default /m.test(readFileSync(`${base}.d.ts`, 'utf8'));
  writeFileSync(`${base}.cjs`, `module.exports = require(${esm})${isDefault ? '.default' : ''};\n`);
  writeFileSync(
    `${base}.d.cts`,
    isDefault ? `import entry from ${esm};\nexport = entry;\n` : `export * from ${esm};\n`,
  );
}
