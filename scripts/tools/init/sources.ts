// The TypeScript files that init writes.
import { inspect } from 'node:util';
import type { PlatformConfig } from '../../../drivers/config/resolve.ts';
import type { Survey } from './survey.ts';

/** As a literal, whatever a name holds. */
function literal(value: unknown): string {
  return inspect(value, {
    depth: null,
    maxArrayLength: null,
    maxStringLength: null,
    breakLength: 100,
  }).replace(/^\[ (.*) \]$/, '[$1]');
}

export function configSource(config: PlatformConfig): string {
  const fields = Object.entries(config).map(
    ([key, value]) => `  ${key}: ${literal(value).replaceAll('\n', '\n  ')},`,
  );
  return [
    "import { definePlatform } from 'platform-e2e/config';",
    '',
    'export default definePlatform({',
    ...fields,
    '});',
    '',
  ].join('\n');
}

const SUITES = `import { platformSuites } from 'platform-e2e/suites';

// Your own tests go beside this, with \`test\` and \`expect\` from 'platform-e2e'.
platformSuites();
`;

const startsBins = (bins: string[]): string => `import { expect, test } from 'platform-e2e';

for (const bin of ${literal(bins)}) {
  test(\`the installed \${bin} answers --help\`, async ({ cli }) => {
    const { exitCode, stdout, stderr } = await cli.run(bin, ['--help']);
    expect(exitCode, \`\${bin} --help failed: \${stderr}\`).toBe(0);
    expect(stdout + stderr, \`\${bin} --help printed nothing\`).not.toBe('');
  });
}
`;

const loadsPackages = (names: string[]): string => `import { expect, test } from 'platform-e2e';

for (const name of ${literal(names)}) {
  test(\`the installed \${name} loads\`, async ({ cli, installation }) => {
    // From beside the installed packages, so that Node finds them by name.
    const { exitCode, stderr } = await cli.run('node', ['--eval', 'import(process.argv[1])', name], {
      cwd: installation.modules,
    });
    expect(exitCode, \`\${name} does not load: \${stderr}\`).toBe(0);
  });
}
`;

export function specSource({ preset }: PlatformConfig, { entries, bins }: Survey): string {
  if (preset) return SUITES;
  const own = [...new Set(entries.flatMap((name) => bins.get(name) ?? []))];
  return own.length > 0 ? startsBins(own) : loadsPackages(entries);
}
