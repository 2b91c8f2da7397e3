// Brings a clone to where it can run: dependencies, build, browser. Each step is skipped when it is done already.
// Plain JavaScript with no imports but Node's, since nothing is installed or compiled yet.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const BLOCKED = 3;
const root = fileURLToPath(new URL('../../..', import.meta.url));

/**
 * @param {string} file
 * @param {string[]} args
 * @returns {number}
 */
function run(file, args) {
  // Onto stderr, which leaves stdout to the command that follows. npm is a .cmd file on Windows.
  const shell = file === 'npm' && process.platform === 'win32';
  return spawnSync(file, args, { cwd: root, stdio: ['ignore', 2, 2], shell }).status ?? 1;
}

/**
 * Does `work` unless `stamp` says that it was done for these very inputs.
 * @param {{ title: string, stamp: string, inputs: string[], work: () => number, failure: number }} step
 */
function unlessDone({ title, stamp, inputs, work, failure }) {
  const hash = createHash('sha256');
  for (const file of inputs) hash.update(file).update(readFileSync(path.join(root, file)));
  const digest = hash.digest('hex');
  const stampFile = path.join(root, stamp);
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === digest) return;
  console.error(`${title}…`);
  if (work() !== 0) {
    console.error(`${title} failed; the reason is above.`);
    process.exit(failure);
  }
  writeFileSync(stampFile, digest);
}

/** @returns {string[]} */
function sources() {
  return ['drivers', 'assertions', 'fixtures', 'e2e-tests', 'scripts']
    .flatMap((dir) =>
      readdirSync(path.join(root, dir), { recursive: true, encoding: 'utf8' }).map((file) =>
        path.join(dir, file),
      ),
    )
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .sort();
}

/** There is one build, in ESM. Each CommonJS entry only hands it on, so both kinds of project share its state. */
function writeCommonJsEntries() {
  const manifest = readFileSync(path.join(root, 'package.json'), 'utf8');
  for (const [entry] of manifest.matchAll(/(?<=")\.\/dist\/[^"]+(?=\.cjs")/g)) {
    const base = path.join(root, entry);
    const esm = `'./${path.basename(base)}.js'`;
    // The reporter is a class and nothing else.
    const isDefault = /^export default /m.test(readFileSync(`${base}.d.ts`, 'utf8'));
    writeFileSync(`${base}.cjs`, `module.exports = require(${esm})${isDefault ? '.default' : ''};\n`);
    writeFileSync(
      `${base}.d.cts`,
      isDefault ? `import entry from ${esm};\nexport = entry;\n` : `export * from ${esm};\n`,
    );
  }
}

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `blocked: platform-e2e needs Node 20.19 or later, and this is Node ${process.versions.node}.`,
  );
  process.exit(BLOCKED);
}

// Under "prepare", npm has just installed them.
const buildOnly = process.argv.includes('--build-only');
if (!buildOnly)
  unlessDone({
    title: 'Installing dependencies',
    stamp: 'node_modules/.setup-stamp',
    inputs: ['package-lock.json'],
    work: () =>
      run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']),
    failure: BLOCKED,
  });

unlessDone({
  title: 'Building',
  stamp: 'dist/.setup-stamp',
  inputs: [
    ...sources(),
    'playwright.config.ts',
    'tsconfig.json',
    'tsconfig.build.json',
    'package.json',
    'package-lock.json',
  ],
  work() {
    rmSync(path.join(root, 'dist'), { recursive: true, force: true });
    const status = run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json']);
    if (status !== 0) return status;
    writeCommonJsEntries();
    return (
      run(process.execPath, ['dist/scripts/dev/setup/config-comments-main.js']) ||
      run(process.execPath, ['dist/scripts/dev/setup/bundle-install-main.js']) ||
      run(process.execPath, ['dist/scripts/dev/setup/mock-agent-main.js'])
    );
  },
  failure: 1,
});
// npx links the bin once, and marks it executable only then.
chmodSync(path.join(root, 'dist/scripts/cli.js'), 0o755);

if (!buildOnly && !process.argv.includes('--no-browser'))
  process.exitCode = run(process.execPath, ['dist/scripts/dev/setup/install-browser.js']);
