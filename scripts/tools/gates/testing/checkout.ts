import { cpSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { os } from '../../../../drivers/core/os/index.ts';
import { compiledFile } from '../../../../drivers/core/own-files.ts';
import { writeFiles } from '../../../../drivers/testing/files.ts';
import { machine } from '../../../testing/cli.ts';
import { walk } from '../../../testing/workflow.ts';

/** A checkout of a platform with platform-e2e installed, in which the jobs of platform-e2e.yml can run. */
export function checkout(platform: string, more: object = {}) {
  const host = machine();
  const at = (...parts: string[]) => path.join(host.cwd, ...parts);
  cpSync(platform, at('fixtures/reference-platform'), { recursive: true });
  writeFiles(host.cwd, { 'package.json': {}, 'node_modules/.bin/.keep': '' });
  const shim = os.shim([process.execPath, compiledFile('scripts/cli.js')]);
  writeFileSync(at('node_modules/.bin/platform-e2e'), shim, { mode: 0o755 });
  const env = { ...host.env, npm_config_offline: 'true', GITHUB_STEP_SUMMARY: '', ...more };
  const job = (name: string, context = {}) => walk('platform-e2e', name, { cwd: host.cwd, env, context });
  return { at, job };
}
