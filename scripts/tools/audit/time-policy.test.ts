import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { audit } from './audit.ts';
import { manifest, monorepo } from './testing/repo.ts';

const FILE = 'packages/a/src/one.test.ts';
const nap = (ms: number | string) => `await new Promise((r) => setTimeout(r, ${ms}));`;

async function found(files: Record<string, unknown>) {
  const { findings } = await audit(monorepo(files));
  return findings.map(({ kind, line }) => `${kind}:${line}`).join(' ');
}

test.each([
  [nap(10), 'sleep:1'],
  [nap('some'), 'sleep:1'],
  ['await new Promise<void>(function (ok) { globalThis.setTimeout(() => { ok(); }, 5); });', 'sleep:1'],
  ["import { setTimeout as rest } from 'node:timers/promises';\nawait rest(5);", 'sleep:2'],
  ["const timers = require('timers/promises');\nawait timers.scheduler.wait(5);", 'sleep:2'],
  ['const rest = util.promisify(setTimeout);\nawait rest(5);', 'sleep:2'],
  ["import { sleep } from './helpers';\nawait sleep(5);", 'sleep:2'],
  [
    'const rest = (ms) => new Promise((r) => setTimeout(r, ms));\nawait rest(5);\nawait rest(0);\nawait rest(6);',
    'sleep:2 sleep:4',
  ],
  ["it('x', (done) => { setTimeout(() => { check(); done(); }, 5); });", 'sleep:1'],
  [
    'await page?.waitForTimeout(5);\nAtomics.wait(cell, 0, 0, 5);\nwhile (Date.now() < end);',
    'sleep:1 sleep:2 sleep:3',
  ],
  ["import { sleep, GAP } from './helpers';\nawait sleep(GAP);", 'sleep:2'],
  ["import { sleep } from './helpers';\nawait sleep(limits.gap);", 'sleep:2'],
  ["await require('timers/promises').setTimeout(5);\nawait promisify(setTimeout)(5);", 'sleep:1 sleep:2'],
  ["const { setTimeout: rest } = await import('node:timers/promises');\nawait rest(5);", 'sleep:2'],
  ['const { promise, resolve } = Promise.withResolvers();\nsetTimeout(resolve, 5);', 'sleep:2'],
  [
    'const { promise, resolve } = Promise.withResolvers();\nsetTimeout(resolve, 5);\nchild.on("exit", resolve);',
    '',
  ],
  // Text, yields, deadlines and fake timers.
  [`// ${nap(5)}\nrun(\`${nap(5)}\`);`, ''],
  [`${nap(0)}\nawait new Promise((r) => setTimeout(r));`, ''],
  ['await new Promise((ok, no) => { setTimeout(() => no(new Error()), 5); child.on("exit", ok); });', ''],
  ['await new Promise((ok) => { setTimeout(ok, 5); child.on("exit", ok); });', ''],
  ['await Promise.race([work, new Promise((r) => setTimeout(r, 5))]);', ''],
  ['const late = new Promise((r) => setTimeout(r, 5));\nawait Promise.race([work, late]);', ''],
  ["it('x', (done) => { setTimeout(() => done(new Error()), 5); work.then(() => done()); });", ''],
  ['setTimeout(() => controller.abort(), 5);', ''],
  [`it('a', async () => { vi.useFakeTimers(); ${nap(5)} });\nit('b', async () => { ${nap(5)} });`, 'sleep:2'],
  [
    `describe('a', () => { beforeEach(() => jest.useFakeTimers()); afterEach(() => jest.useRealTimers());\nit('x', async () => { ${nap(5)}\njest.useRealTimers(); ${nap(5)} }); });\nit('b', async () => { ${nap(5)} });`,
    'sleep:3 sleep:4',
  ],
  // Timeouts and retries.
  ["const own = test.extend({});\nown('x', () => {}, 6000);", 'inline-timeout:2'],
  [
    "await vi.waitFor(ready, 6000);\nawait screen.findByText('x', {}, { timeout: 6000 });",
    'inline-timeout:1 inline-timeout:2',
  ],
  ["it('x', () => {}, 6000);", 'inline-timeout:1'],
  ["it('x', body, 6_000);", 'inline-timeout:1'],
  ["const BIG = 6 * 1000;\nit.each([1])('x', () => {}, // slow\nBIG);", 'inline-timeout:3'],
  ["it('x', () => {}, Number(process.env['MS'] ?? 1));", 'inline-timeout:1'],
  ["describe('x', { timeout: 0 }, () => {});", 'inline-timeout:1'],
  ['beforeAll(() => {}, 10_000);\nafterAll(() => {}, 10_001);', 'inline-timeout:2'],
  [
    'jest.setTimeout(6000);\nvi.setConfig({ testTimeout: 6000 });\nthis.timeout(6000);\ntest.slow();',
    'inline-timeout:1 inline-timeout:2 inline-timeout:3 inline-timeout:4',
  ],
  ['await expect(row).not.toBeVisible({ timeout: 6000 });', 'inline-timeout:1'],
  [
    "it('x', () => {}, 5000);\nconnect({ timeout: 9000, retries: 3 });\nexpect(a).toEqual({ timeout: 9000 });",
    '',
  ],
  [
    "it('x', { retry: 2 }, () => {});\nit('y', { retry: 0 }, () => {});\njest.retryTimes(1);",
    'retries:1 retries:3',
  ],
  ['\nsetTimeout(((', 'unparsed:2'],
])('%j has "%s"', async (code, expected) => {
  expect(await found({ [FILE]: code })).toBe(expected);
});

test('JSX is read, and an integration test may retry and use what its config allows', async () => {
  const files = {
    'packages/a/vitest.config.ts': `export default { test: { projects: [{}, { test: { name: 'integration', include: ['slow/*'], testTimeout: 120_000, retry: 1 } }] } };`,
    'packages/a/slow/x.test.tsx': `it('x', { timeout: 120_000, retry: 1 }, async () => { render(<A />); ${nap(1)} });\nit('y', () => {}, 120_001);`,
  };
  expect(await found(files)).toBe('sleep:1 inline-timeout:2');
});

test.each([
  ['vitest.config.ts', 'export default { test: { testTimeout: 5000, hookTimeout: 10_000, retry: 0 } };', ''],
  [
    'vitest.config.ts',
    'export default { test: {\ntestTimeout: 5001,\nretry: process.env.CI ? 2 : 0 } };',
    'timeout-cap:2 retries:3',
  ],
  [
    'vitest.config.ts',
    'export default defineConfig(() => ({ test: { testTimeout: limit() } }));',
    'timeout-cap:1',
  ],
  [
    'vitest.e2e.config.ts',
    "export default { test: { include: ['e2e/*'], testTimeout: 120_000, retry: 2 } };",
    '',
  ],
  ['jest.config.js', 'module.exports = { testTimeout: 6e3 };', 'timeout-cap:1'],
  [
    'playwright.config.ts',
    'export default { retries: 2,\ntimeout: 3 * 60_000, webServer: { timeout: 1e6 } };',
    'timeout-cap:2',
  ],
  [
    'package.json',
    manifest('@s/a', { test: 'vitest run --testTimeout 9000 --retry=1' }),
    'timeout-cap:5 retries:5',
  ],
])('%s is held to the caps (%#)', async (file, text, expected) => {
  expect(await found({ [`packages/a/${file}`]: text })).toBe(expected);
});

test('a baseline excuses what was there, and nothing more or longer', async () => {
  const root = monorepo({ [FILE]: [nap(10), nap(20)].join('\n') });
  const lines = async (naps: number[], flags = {}) => {
    writeFiles(root, { [FILE]: naps.map(nap).join('\n') });
    return (await audit(root, flags)).findings.map(({ line }) => line);
  };
  const stored = () => JSON.parse(readFileSync(path.join(root, 'testing/time-baseline.json'), 'utf8')).files;
  expect(await audit(root, { adopt: true })).toMatchObject({ verdict: 'passed', excused: 2 });
  await expect(audit(root, { adopt: true })).rejects.toThrow('may only shrink');
  expect(await lines([0, 20, 10])).toEqual([]);
  expect(await lines([5, 10, 20])).toEqual([1]);
  expect(await lines([10, 30], { update: true })).toEqual([2]);
  expect(stored()).toEqual({ [FILE]: { sleep: [10, 20] } });
  expect(await lines([15], { update: true })).toEqual([]);
  expect(stored()).toEqual({ [FILE]: { sleep: [15] } });
  expect(await lines([10, 20])).toEqual([2]);
});
