import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { platformCopy } from '../../testing/cli.ts';
import { failedAt, PASSED, runInstall } from '../../testing/install.ts';

const ONE_PACKAGE = {
  packages: ['@e2e-reference/journal'],
  stages: ['install', 'teardown'],
  cluster: undefined,
};

function withInstaller(edit: (script: string) => string, installer: object = {}) {
  const { dir, config } = platformCopy({ ...ONE_PACKAGE, install: { mode: 'installer', installer } });
  const file = path.join(dir, 'install.sh');
  writeFileSync(file, edit(readFileSync(file, 'utf8')));
  return { dir, install: () => runInstall(['--config', config]) };
}

describe.runIf(process.platform !== 'win32')('install.sh', () => {
  test.each([
    [
      'checks no checksum',
      ['  exit 1', '  :'],
      'install.refusal',
      /accepted an archive that does not match its checksum/,
    ],
    [
      'ignores the channel',
      ['${INSTALL_CHANNEL:-stable}', 'stable'],
      'install.npm',
      /install\.sh failed: .*stable.*HTTP 404/,
    ],
    ['does nothing', ['set -eu', 'exit 0'], 'install.npm', /never downloaded next\/platform\.tar\.gz/],
    ['installs nothing', ['npm install', 'echo'], 'install.stamp', /No in-scope package is installed/],
    ['was saved on Windows', ['#!/bin/sh\n', '#!/bin/sh\r\n'], 'install.npm', /CRLF line ends/],
  ] as const)('one that %s fails', async (_, [from, to], check, message) => {
    const { install } = withInstaller((script) => script.replace(from, () => to), { channel: 'next' });
    expect(await install()).toMatchObject(failedAt(check, message));
  });

  test('one that leaves its download and an empty bin folder fails', async () => {
    const { install } = withInstaller((script) =>
      script.replace('  exit 1', '  mkdir -p "$prefix/bin"; trap - EXIT; exit 1'),
    );
    const result = await install();
    expect(result).toMatchObject(
      failedAt('install.refusal', /refused a corrupted archive, but left tmp\/.*archive/),
    );
    expect(result.failure.seen).toMatch(/^prefix\/bin$/m);
  });

  test("a platform's own release layout, flags and package folder are config", async () => {
    const script = `#!/bin/sh
      set -e; cd "$TMPDIR"; trap 'rm -f a' EXIT
      node -e 'fetch(process.argv[1]).then(async (r) => fs.writeFileSync("a", Buffer.from(await r.arrayBuffer())))' "$1/dl/all.tgz"
      node -e 'fetch(process.argv[1]).then(async (r) => { process.exitCode = +(await r.text() !== fs.readFileSync("a", "hex")) })' "$1/dl/hex"
      mkdir -p "$2/app"; tar -xzf a -C "$2/app"`;
    const build = `set -e; mkdir -p "$2/stage"; cd "$2/stage"
      for file in "$1"/*.tgz; do
        name=$(basename "$file" -1.0.0.tgz | tr + /); mkdir -p "@$name"; tar -xzf "$file" -C "@$name" --strip-components=1
      done
      tar -czf ../dl/all.tgz .; node -e 'fs.writeFileSync("../dl/hex", fs.readFileSync("../dl/all.tgz", "hex"))'`;
    const { dir, install } = withInstaller(() => script, {
      args: ['{baseUrl}', '{prefix}'],
      env: {},
      archive: 'dl/all.tgz',
      build: ['sh', 'release.sh', '{tarballs}', '{out}'],
      modules: 'app',
    });
    writeFiles(dir, { 'release.sh': build });
    expect(await install()).toMatchObject({ ...PASSED, origin: { logs: ['origin'] } });
  });
});

test('a missing installer is a usage error', async () => {
  const { install } = withInstaller(String, { posix: 'nope', windows: 'nope' });
  expect(await install()).toMatchObject({
    exitCode: 2,
    output: expect.stringMatching(/install\.installer\.\w+: there is no file/),
  });
});
