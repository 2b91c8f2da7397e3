// The config that init proposes for a monorepo, and the TypeScript files that it writes for it.
import { inspect } from 'node:util';
import { babysitter } from '../../../drivers/platforms/babysitter/presets.ts';
import { fabric } from '../../../drivers/platforms/babysitter/presets.ts';
import type { PlatformConfig } from '../../../drivers/config/resolve.ts';
import { list } from '../../../drivers/core/text.ts';
import type { Survey } from './survey.ts';

export const TEST_DIR = 'e2e-tests/platform';

interface Proposal {
  config: PlatformConfig;
  /** What was guessed, for a person to check. */
  notes: string[];
}

/** Some names in a preset are inferred, so each is held against the packages. */
function fromPreset(preset: 'babysitter' | 'fabric', { bins }: Survey): Proposal {
  const { packages, orchestrator, observer, dispatch, scopes } = { babysitter, fabric }[preset];
  const config: PlatformConfig = { preset, workspace: '.', testDir: TEST_DIR };
  const notes: string[] = [];
  const instead = (bin: string, owner = '', field: string): string | undefined => {
    if ([...bins.values()].flat().includes(bin)) return undefined;
    const [other] = bins.get(owner) ?? [];
    notes.push(`No package has the bin "${bin}"${other ? `, so "${other}" is used` : ''}. Check ${field}.`);
    return other;
  };

  const bin = instead(orchestrator.bin, packages[0], 'orchestrator.bin');
  if (bin) config.orchestrator = { bin };
  const [harnessBin, ...args] = dispatch.harness.command;
  const harness = instead(harnessBin, packages[1], 'dispatch.harness.command');
  if (harness) config.dispatch = { harness: { command: [harness, ...args] } };
  if (!bins.has(observer.package)) {
    const other = [...bins.keys()].find(
      (name) => name.startsWith(`${scopes.join()}/`) && name.includes('observer'),
    );
    if (other) config.observer = { package: other };
    else config.stages = ['install', 'create', 'dispatch', 'journal', 'teardown'];
    notes.push(
      `There is no ${observer.package}, so ${other ? `${other} is used. Check observer.command` : 'the stage "ui" is left out'}.`,
    );
  }
  return { config, notes };
}

export function proposeConfig(survey: Survey): Proposal {
  const { name, scopes, ownsScopes, entries, bins, unreached, unmet } = survey;
  const preset = [babysitter, fabric].find(({ packages }) => packages.every((one) => bins.has(one)));
  if (preset) return fromPreset(preset === fabric ? 'fabric' : 'babysitter', survey);
  const stages: PlatformConfig['stages'] = ['install', 'teardown'];
  const external = [...new Set(unmet.map(({ spec }) => spec))];
  const sources = { ...(ownsScopes && { scopes }), ...(external.length > 0 && { external }) };
  return {
    config: { name, workspace: '.', ...sources, packages: entries, stages, testDir: TEST_DIR },
    notes: [
      'No preset matches, so a run only installs, runs your spec and tears down. To test more, see docs/drivers.md in the package.',
      ...(unreached.length
        ? [`The entry packages do not bring ${list(unreached)}. To test those too, add them to "packages".`]
        : []),
      ...unmet.map(
        ({ by, spec }) =>
          `${by} needs ${spec}, which its sibling's version does not satisfy, so its users get a published release. That is listed in "external". If it is a mistake, correct the range and remove the entry.`,
      ),
    ],
  };
}

/** As a literal, whatever a name holds. */
function literal(value: unknown): string {
  const whole = { depth: null, maxArrayLength: null, maxStringLength: null };
  return inspect(value, { ...whole, breakLength: 100 }).replace(/^\[ (.*) \]$/, '[$1]');
}

export function configSource(config: PlatformConfig): string {
  const fields = Object.entries(config).map(
    ([key, value]) => `  ${key}: ${literal(value).replaceAll('\n', '\n  ')},`,
  );
  return `import { definePlatform } from 'platform-e2e/config';

export default definePlatform({
${fields.join('\n')}
});
`;
}

const SUITES = `import { platformSuites } from 'platform-e2e/suites';

// Your own tests go beside this, with \`test\` and \`expect\` from 'platform-e2e'.
platformSuites();
`;

const startsBins = (bins: string[]): string => `
for (const bin of ${literal(bins)}) {
  test(\`the installed \${bin} starts\`, async ({ cli }) => {
    const { exitCode, stdout, stderr } = await cli.run(bin, ['--help']);
    // A bin may refuse --help, so only a crash counts. If all of yours answer it, expect the exit code 0.
    const crash = /^Node\\.js v\\d|cannot find (module|package)|syntax ?error/im;
    expect(stderr, \`\${bin} --help failed: \${stderr}\`).not.toMatch(crash);
    expect(exitCode, \`\${bin} --help failed: \${stderr}\`).toBeLessThan(126);
    expect(stdout + stderr, \`\${bin} --help printed nothing\`).not.toBe('');
  });
}
`;

const loadsPackages = (names: string[]): string => `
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

const findsPackages = (names: string[]): string => `
test('the packages are installed', ({ installation }) => {
  for (const name of ${literal(names)})
    expect(existsSync(\`\${installation.modules}/\${name}/package.json\`), name).toBe(true);
});
`;

/** The spec of a lane that has the standard suites, or else only installs these entry packages. */
export function specSource(hasSuites: boolean, entries: string[], { bins, importable }: Survey): string {
  if (hasSuites) return SUITES;
  const own = [...new Set(entries.flatMap((name) => bins.get(name) ?? []))];
  // Importing a package that has a bin may start its program.
  const libraries = entries.filter((name) => importable.includes(name) && !bins.get(name)?.length);
  const head = "import { expect, test } from 'platform-e2e';\n";
  const tests =
    (own.length > 0 ? startsBins(own) : '') + (libraries.length > 0 ? loadsPackages(libraries) : '');
  return tests ? head + tests : `import { existsSync } from 'node:fs';\n${head}${findsPackages(entries)}`;
}
