// The last step of the build, which makes the mock agent quick to start.
import { writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { compactSchemas } from './compact-schemas.ts';

writeFileSync(compiledFile('drivers/agents/acp/schemas.json'), JSON.stringify(compactSchemas()));

/** An import of one of Node's modules also loads all that it would otherwise load on first use. */
function getBuiltins(code: string): string {
  return code.replace(
    /^import (\w+|\{[\w, ]+\}) from ("node:\w+");$/gm,
    'const $1 = process.getBuiltinModule($2);',
  );
}

// Node takes about 2 ms for each file, so each of the two entries is replaced by one file with all that it imports.
for (const entry of ['main.js', 'serve.js']) {
  const file = compiledFile(`drivers/agents/mock/${entry}`);
  await build({
    input: file,
    platform: 'node',
    // These are loaded late, and most runs do without them.
    external: /\/(json|own-files|transcript-schema)\.js$/,
    plugins: [{ name: 'builtins', renderChunk: (code) => ({ code: getBuiltins(code), map: null }) }],
    output: { file, sourcemap: true, comments: false },
  });
}
