// What a check of the doctor is, and the checks that every lane needs of this machine.
import { createRequire } from 'node:module';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import { z } from 'zod';
import { locateNpm, NPM_START_MS, readNpmVersion } from '../../../drivers/install/npm/locate.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import type { TempRoot } from '../../../drivers/core/sandbox/temp-root.ts';
import { Blocked, toProblem, type Problem } from '../../../drivers/core/errors.ts';
import { readJsonInput } from '../../../drivers/core/json.ts';
import { ownFile, ownManifest } from '../../../drivers/core/own-files.ts';
import { tail } from '../../../drivers/core/text.ts';
import { PLAYWRIGHT, unfitPlaywright } from '../../playwright.ts';

export interface Finding {
  name: string;
  /** What was seen, when all is well. */
  note?: string;
  problem?: Problem;
}

/** Runs one check. The probe returns what it saw, or throws what is wrong. */
export async function look(name: string, probe: () => Promise<string> | string): Promise<Finding> {
  try {
    return { name, note: await probe() };
  } catch (error) {
    return { name, problem: toProblem(error) };
  }
}

/** The manifest of the Playwright that a file in this folder would load. */
export function playwrightSeenFrom(dir: string): string | undefined {
  try {
    return createRequire(`${dir}/`).resolve(`${PLAYWRIGHT}/package.json`);
  } catch {
    return undefined;
  }
}

async function checkNpm(tempRoot: TempRoot): Promise<string> {
  const [npm, sandbox] = [locateNpm(), await Sandbox.create(tempRoot)];
  const { stdout, stderr } = await sandbox.exec([npm.executable, '--version'], { timeoutMs: NPM_START_MS });
  const version = stdout.trim() && (await readNpmVersion(npm, sandbox));
  if (satisfies(version, '>=10')) return version;
  throw new Blocked(
    version ? `npm ${version} is too old.` : 'npm does not start with a fresh HOME.',
    'Install npm 10 or later, and put it on PATH itself, not a shim that needs your HOME.',
    { seen: tail(stderr) },
  );
}

/** `tempRoot` is the error when none could be made. */
export async function checkMachine(tempRoot: TempRoot | Error): Promise<Finding[]> {
  const own = ownManifest();
  const [node, wanted] = [process.versions.node, own.peerDependencies[PLAYWRIGHT]];
  return Promise.all([
    look('node', () => {
      if (satisfies(node, own.engines.node, { includePrerelease: true })) return node;
      throw new Blocked(`Node ${node} is too old.`, `Use Node ${own.engines.node}.`);
    }),
    ...(tempRoot instanceof Error ? [] : [look('npm', () => checkNpm(tempRoot))]),
    look('playwright', async () => {
      const manifest = playwrightSeenFrom(ownFile());
      const found = manifest && (await readJsonInput(manifest, z.object({ version: z.string() }))).version;
      if (found && satisfies(found, wanted)) return found;
      throw unfitPlaywright(found ? `is at ${found}, and ${wanted} is needed` : 'is not installed');
    }),
    look('temp folder', () => {
      if (tempRoot instanceof Error) throw tempRoot;
      return path.dirname(tempRoot.root);
    }),
  ]);
}
