// Fetches the published packages that the tests run, from the configured registry.
// They are no dev dependencies: they are large, would shadow the user's npm, or ask for a newer Node.
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { extract } from 'tar';
import { harnessSchema, requireProgram } from '../../../drivers/agents/harnesses/harness-schema.ts';
import { provideHarness } from '../../../drivers/agents/harnesses/install.ts';
import { HARNESSES } from '../../../drivers/agents/harnesses/presets.ts';
import { INSTALL_MS, installSchema } from '../../../drivers/install/schema.ts';
import { Blocked, toProblem } from '../../../drivers/core/errors.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { printProblem } from '../../report/terminal.ts';

const FIX = 'Check that your npm registry serves it.';

/** The two ends of the range that stage 1 supports, with their checksums. */
const NPM_RELEASES = {
  '10.8.2': 'x/AIjFIKRllrhcb48dqUNAAZl0ig9+qMuN91RpZo3Cb2+zuibfh+KISl6+kVVyktDz230JKc208UkQwwMqyB+w==',
  '12.2.3': 'ovmNRRe76Jvcp1E6iOePQ6H9Zr4XMOrqgfaeGNhtRvP3XSl2Lo/a9C1N5/jRlLLrsqCem/omgGdZHpZ5a6yn1Q==',
};

/** HAPI's binary is that of the machines on which the tests run. */
const SESSION_PLATFORMS = [
  [
    'acpx@0.19.1',
    'real-acpx',
    'zKVZVM6tHGXmdXU+sC30jdFLzz0ZpNLMorYKH+it3XcuEcvFl20sLbHPqfdjfsLfV+PmhRDEm1b9Np5KxgFHow==',
  ],
  [
    '@twsxtd/hapi@0.30.7',
    'real-hapi',
    'qFwAg1zRCtWKab6YxbjcX+ttoBNmESNIPtc46kB/cAl7AwV+3g6HQ1Myaqb9AbNCjjjyUhIe0/THLg0lnBBwyg==',
  ],
  [
    '@twsxtd/hapi-linux-x64@0.30.7',
    'real-hapi',
    '/e712GKRzzeVD2SMO+ApIxd1/CkIHyKZRRzkEK1WWWvcie45Onres8z58V3liEA/JxbHUxaKaOPW7N0xQBVq1Q==',
  ],
] as const;

async function npm(what: string, dir: string, args: string[]): Promise<void> {
  await mkdir(dir, { recursive: true });
  const { failed, stderr } = await execa('npm', [...args, '--loglevel=error'], { reject: false });
  if (failed) throw new Blocked(`${what} could not be fetched.`, FIX, { seen: stderr });
}

async function fetchTarball(spec: string, folder: string, sha512: string): Promise<string> {
  const dir = ownFile('.cache', folder);
  const file = path.join(dir, `${spec.replace(/^@/, '').replace(/[@/]/g, '-')}.tgz`);
  const isWhole = (): boolean => existsSync(file) && hash('sha512', readFileSync(file), 'base64') === sha512;
  if (!isWhole()) await npm(spec, dir, ['pack', spec, `--pack-destination=${dir}`]);
  if (!isWhole()) throw new Blocked(`${spec} does not have its known checksum.`, FIX);
  return file;
}

try {
  await fetchTarball(
    '@a5c-ai/babysitter-sdk@0.0.187',
    'real-orchestrator',
    'clscK2JqjBsLaBXW+4D2i9OPvJ4kWrjNkYaQ8uE9VnOEtwI1dxqcZT2wjj9iFeqDYLcNSHlsRQ2NiKzl87a0+A==',
  );
  for (const [spec, folder, sha512] of process.argv.includes('--sessions') ? SESSION_PLATFORMS : [])
    await fetchTarball(spec, folder, sha512);
  for (const [version, sha512] of Object.entries(NPM_RELEASES)) {
    const file = await fetchTarball(`npm@${version}`, `npm-${version}`, sha512);
    const cwd = path.join(path.dirname(file), 'node_modules', 'npm');
    if (await mkdir(cwd, { recursive: true })) await extract({ file, cwd, strip: 1, preserveOwner: false });
  }

  const acpx = ownFile('.cache', 'acpx-0.19.1');
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--engine-strict=false'];
  if (!existsSync(path.join(acpx, 'node_modules', '.package-lock.json')))
    await npm('acpx', acpx, ['install', 'acpx@0.19.1', `--prefix=${acpx}`, ...flags]);

  const all = process.argv.includes('--all-harnesses');
  await using tempRoot = await openTempRoot();
  const install = installSchema.parse({ cache: ownFile('.cache') });
  const provision = { tempRoot, install, timeoutMs: INSTALL_MS };
  for (const preset of HARNESSES.filter((one) => (all ? one.npm : one.id === 'claude-code'))) {
    const harness = harnessSchema.parse(preset);
    for (const form of harness.command ? (['acp', 'native'] as const) : (['native'] as const))
      await provideHarness(harness, requireProgram(harness, form), provision);
  }
} catch (error) {
  printProblem(toProblem(error));
  process.exitCode = EXIT_CODES.blocked;
}
