import { chmodSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { freePort } from '../../../drivers/core/sandbox/loopback.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { node } from '../../../drivers/testing/sandbox.ts';
import { findBrowser } from '../../../drivers/core/browser.ts';
import { browserInstallers, provideBrowser } from './provide-browser.ts';

afterEach(() => vi.unstubAllEnvs());
const onLinux = test.runIf(process.platform === 'linux');

function programs(exitCodes: Record<string, number>) {
  const dir = tempDir();
  for (const [name, code] of Object.entries(exitCodes)) {
    chmodSync(path.join(writeFiles(dir, { [name]: `#!/bin/sh\nexit ${code}\n` }), name), 0o755);
  }
  return dir;
}

onLinux(
  'a configured browser comes first, then an installed one that starts, then the download',
  async () => {
    const dir = programs({ mine: 0, 'google-chrome': 1, chromium: 0, download: 0 });
    const find = async (PATH: string, configured?: string) =>
      path.basename(
        await findBrowser({ configured, env: { PATH }, downloaded: () => path.join(dir, 'download') }),
      );
    expect([await find(dir, path.join(dir, 'mine')), await find(dir), await find(tempDir())]).toEqual([
      'mine',
      'chromium',
      'download',
    ]);
  },
);

onLinux('after a download that cannot connect, the next installer is tried', async () => {
  vi.stubEnv('PLAYWRIGHT_DOWNLOAD_HOST', `http://127.0.0.1:${await freePort()}`);
  vi.stubEnv('PLAYWRIGHT_BROWSERS_PATH', tempDir());
  const browser = path.join(tempDir(), 'chromium');
  const find = () => findBrowser({ env: { PATH: path.dirname(browser) }, downloaded: () => '' });
  const said: string[] = [];
  const say = (line: string) => said.push(line);

  await expect(provideBrowser(find, [{ title: 'Nothing', commands: [] }], say)).rejects.toMatchObject({
    problem: { kind: 'blocked', fix: expect.stringContaining('npx playwright install --with-deps chromium') },
  });

  const system = {
    title: 'System',
    commands: [node(`fs.writeFileSync(process.argv[1], '#!/bin/sh', { mode: 0o755 })`, browser)],
  };
  expect(await provideBrowser(find, [...browserInstallers(false), system], say)).toBe(browser);
  expect(said).toEqual(
    ['Nothing', 'Downloading', 'ECONNREFUSED', 'System'].map((word) => expect.stringContaining(word)),
  );
});

onLinux('only root is offered the system package', () => {
  vi.stubEnv('PATH', programs({ 'apt-get': 0 }));
  expect([browserInstallers(false).length, browserInstallers(true).at(-1)?.commands.at(-1)?.at(-1)]).toEqual([
    1,
    'chromium',
  ]);
});
