import path from 'node:path';
import picomatch from 'picomatch';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { placeholdersIn } from './template.ts';

const text = z.string().min(1, 'must not be empty');
const milliseconds = z
  .number()
  .int()
  .positive()
  .max(2 ** 31 - 1);
const binName = text.regex(/^[^/\\]+$/, 'must be the name of a bin, not a path');
const innerPath = text.refine(
  (value) => !path.win32.isAbsolute(value) && !value.split(/[/\\]/).includes('..'),
  'must be a relative path without ".."',
);

export const scopeSchema = z.string().regex(/^@[a-z0-9~][\w.~-]*$/i, 'must look like "@scope"');

function template(...known: string[]): z.ZodString {
  return z.string().refine((value) => placeholdersIn(value).every((name) => known.includes(name)), {
    error: `has an unknown placeholder; use ${known.map((name) => `{${name}}`).join(', ')}`,
  });
}

const installSchema = z.strictObject({
  mode: z.enum(['verdaccio']).default('verdaccio'),
  /** Serves third-party packages. The default is npm's configured registry. */
  registry: z.url({ protocol: /^https?$/ }).optional(),
  /** Run prepack, prepare and postpack. */
  packScripts: z.boolean().default(true),
  /** Run the install scripts of every installed package. */
  installScripts: z.boolean().default(true),
});

const dispatchSchema = z.strictObject({
  via: z.enum(['harness-cli', 'acp']).default('acp'),
  harness: z
    .strictObject({
      command: z
        .tuple([binName], template('agent', 'prompt', 'project'))
        .refine((argv) => argv.some((arg) => arg.includes('{prompt}')), 'must pass {prompt}'),
      /** The executable that the harness CLI looks for on PATH, and what it expects that to speak. */
      agent: binName,
      protocol: z.enum(['acp', 'hermes']),
    })
    .optional(),
});

const observerTemplate = template('port', 'project', 'runsDir', 'package');

const settings = z.strictObject({
  name: text,
  workspace: text.optional(),
  tarballs: text.optional(),
  scopes: z.array(scopeSchema).min(1, 'must name a scope'),
  packages: z.array(text).min(1, 'must name an entry package'),
  node: text
    .refine((range) => validRange(range) !== null, 'must be a version range, such as ">=22"')
    .optional(),
  env: z.record(text, z.string()).default({}),
  install: installSchema.prefault({}),
  orchestrator: z.strictObject({ bin: binName }),
  dispatch: dispatchSchema.prefault({}),
  layout: z.strictObject({
    runsDir: innerPath,
    allow: z
      .array(
        innerPath.refine(
          (glob) => /^(home|project|tmp|prefix)(\/|$)/.test(picomatch.scan(glob).base),
          'must start with home/, project/, tmp/ or prefix/',
        ),
      )
      .default([]),
  }),
  observer: z.strictObject({
    package: text,
    command: z.tuple([binName], observerTemplate),
    env: z.record(text, observerTemplate).default({}),
  }),
  browser: z.strictObject({ executablePath: text.optional() }).prefault({}),
  testDir: text.optional(),
  workers: z.number().int().positive().default(1),
  timeouts: z
    .strictObject({
      installMs: milliseconds.default(600_000),
      commandMs: milliseconds.default(30_000),
      agentTurnMs: milliseconds.default(60_000),
      serviceStartMs: milliseconds.default(30_000),
      stopMs: milliseconds.default(3000),
      uiMs: milliseconds.default(10_000),
      testMs: milliseconds.default(120_000),
    })
    .prefault({}),
});

/** A platform as one lane sees it: preset, config and the lane's own overrides merged. */
export const platformSchema = settings.superRefine((platform, context) => {
  const reject = (at: (string | number)[], message: string): void =>
    context.addIssue({ code: 'custom', path: at, message });
  const requireInScope = (at: (string | number)[], name: string): void => {
    if (!inScope(platform.scopes, name))
      reject(at, `"${name}" is outside the scopes ${platform.scopes.join(', ')}`);
  };
  if (!platform.workspace && !platform.tarballs) {
    reject(['workspace'], 'give the path of a built checkout, or a folder in "tarballs"');
  }
  platform.packages.forEach((name, index) => requireInScope(['packages', index], name));
  requireInScope(['observer', 'package'], platform.observer.package);
  if (platform.dispatch.via === 'harness-cli' && !platform.dispatch.harness) {
    reject(['dispatch', 'harness'], 'is needed when dispatch.via is "harness-cli"');
  }
});

export function inScope(scopes: readonly string[], name: string): boolean {
  return scopes.some((scope) => name.startsWith(`${scope}/`));
}

export type Platform = z.output<typeof platformSchema>;
export type Timeouts = Platform['timeouts'];

type Overrides<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: Overrides<T[K]> }
    : T;
export type PlatformSettings = Overrides<z.input<typeof settings>>;
